// The line to Python: one JSON request in, one JSON answer out. Tests own the standard streams, so it is a socket.
const net = require('node:net');
const { parse, run, stringify, unwatched } = require('./run.cjs');

/** Answers each request with the handler that it names, until Python hangs up. */
exports.answerRequests = (handlers) =>
  new Promise((resolve) => {
    const socket = unwatched(() => net.connect({ host: '127.0.0.1', port: run.port, noDelay: true }));
    const write = socket.write.bind(socket);
    let received = '';
    socket.setEncoding('utf8').on('error', resolve).on('close', resolve);
    socket.on('data', async (text) => {
      received += text;
      if (!received.endsWith('\n')) return;
      const request = parse(received);
      received = '';
      let answer;
      try {
        answer = { value: (await handlers[request.method](request)) ?? null };
      } catch (error) {
        answer = { error: String(error?.stack ?? error?.message ?? error) };
      }
      write(`${stringify(answer)}\n`);
    });
    write(`${run.secret}\n`);
  });
