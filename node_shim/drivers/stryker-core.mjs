// The project's own Stryker packages, and its plugins made as Stryker makes them, without starting a run.
import { createRequire } from 'node:module';
import path from 'node:path';
import { importFile, job, loadConfig, projectRequire } from './job.mjs';

const coreManifest = projectRequire.resolve('@stryker-mutator/core/package.json');
const coreRequire = createRequire(coreManifest);
const importFromCore = (file) => importFile(path.join(path.dirname(coreManifest), 'dist/src', file));

export const silentLogger = new Proxy({}, { get: () => () => false });

/** One of the packages that Stryker depends on. */
export const importDependency = (name) => importFile(coreRequire.resolve(name));

/** A function that makes a plugin by kind and name. `tokens` are further values that a plugin may ask for. */
export async function loadPlugins(logger = silentLogger, tokens = {}) {
  // One after another: they import each other in a circle, which breaks if the last of them is evaluated first.
  const { PluginLoader } = await importFromCore('di/plugin-loader.js');
  const { PluginCreator } = await importFromCore('di/plugin-creator.js');
  const { OptionsValidator } = await importFromCore('config/options-validator.js');
  const { MetaSchemaBuilder } = await importFromCore('config/meta-schema-builder.js');
  const { FileSystem } = await importFromCore('fs/index.js');
  const { strykerCoreSchema } = await importDependency('@stryker-mutator/api/core');
  const { createInjector } = await importDependency('typed-inject');
  const { frameworkPluginsFileUrl } = await importDependency('@stryker-mutator/instrumenter');
  const { reporterPluginsFileUrl } = await importFromCore('reporters/index.js');

  const options = { ...(await loadConfig(job.configFile)), ...job.overrides };
  const descriptors = [...options.plugins, reporterPluginsFileUrl, frameworkPluginsFileUrl, ...options.appendPlugins];
  const { pluginsByKind, schemaContributions } = await new PluginLoader(silentLogger).load(descriptors);
  const schema = new MetaSchemaBuilder(strykerCoreSchema, silentLogger).buildMetaSchema(schemaContributions);
  new OptionsValidator(schema, silentLogger).validate(options); // This fills in the defaults.

  const values = { options, logger, getLogger: () => logger, fs: new FileSystem(), fileDescriptions: {}, ...tokens };
  let injector = createInjector();
  for (const [token, value] of Object.entries(values)) injector = injector.provideValue(token, value);
  const creator = new PluginCreator(pluginsByKind, injector);
  return (kind, name) => creator.create(kind, name);
}
