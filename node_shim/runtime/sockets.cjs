// Watches the servers and connections of a run: which lead to other programs, and which only back to this process.
const { subscribe } = require('node:diagnostics_channel');
const net = require('node:net');
const { noteUnseen } = require('./inputs.cjs');
const { isWatched, note } = require('./run.cjs');
const { wrap } = require('./wrap.cjs');

const listening = new Set();
const formerPorts = new Set();
let servers = []; // Of this run.
let privateServers = []; // Of those, the ones on a port that the system chose, which nobody else knows.
let sockets = new Set();
let hasOutsiders = false;

const isOwnPort = (port) => formerPorts.has(port) || listening.values().some((one) => one.address()?.port === port);

function noteServer(server, place) {
  if (['number', 'string'].includes(typeof place) && Number(place) !== 0) note('shares');
  else privateServers.push(server);
  servers.push(server);
  listening.add(server); // It may have its port, and a client, before it says so.
  server.once('listening', () => {
    formerPorts.add(server.address()?.port);
    listening.delete(server);
  });
}

function noteSocket(socket) {
  for (const old of sockets) if (old.destroyed) sockets.delete(old);
  sockets.add(socket);
}

function noteClient(socket, place) {
  if (isOwnPort(Number(place))) return noteSocket(socket);
  hasOutsiders = true;
  note('shares');
  noteUnseen();
}

exports.watchSockets = () => {
  wrap(
    net.Server.prototype,
    'listen',
    (original) =>
      function (...args) {
        noteServer(this, args[0]?.port ?? args[0]?.path ?? args[0]);
        return original.apply(this, args);
      },
  );
  wrap(
    net.Socket.prototype,
    'connect',
    (original) =>
      function (...args) {
        const [first] = args.flat();
        if (isWatched()) noteClient(this, first?.port ?? first);
        return original.apply(this, args);
      },
  );
  subscribe('net.server.socket', ({ socket }) => noteSocket(socket));
};

/** Another process or thread may have been told a port, and may use it at any time. */
exports.expectOutsiders = () => {
  hasOutsiders = true;
};

exports.hasServers = () => servers.length > 0;

const hasAllOf = (reader, writer) =>
  reader.remotePort === writer.localPort &&
  reader.bytesRead === writer.bytesWritten &&
  !writer.writableEnded &&
  !writer.connecting &&
  !writer.destroyed;

/** The private servers, and both ends of each connection to one on which nothing is under way. They wake nobody. */
function quiet() {
  const open = hasOutsiders ? [] : privateServers.filter((server) => server.listening);
  const pairs = [...sockets]
    .filter((end) => open.includes(end.server))
    .map((end) => [end, sockets.values().find((client) => hasAllOf(client, end) && hasAllOf(end, client))]);
  return [...open, ...pairs.filter(([, client]) => client).flat()];
}

exports.quietHandles = () => quiet().map((each) => each._handle);

/** Without an event, since the test that waits for one is over and must not go on in the middle of another. */
exports.dropQuiet = () => {
  for (const each of quiet()) {
    if (each instanceof net.Server) each.close();
    else each.removeAllListeners().destroy();
  }
};

exports.keepServers = () => {
  [servers, privateServers, sockets] = [[], [], new Set()];
};

exports.closeServers = () => {
  for (const server of servers) if (server.listening) server.close();
  exports.keepServers();
};
