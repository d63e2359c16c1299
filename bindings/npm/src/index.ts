export { Client, connect } from './client.js';
export * from './frame.js';
export type * from './options.js';
export { type ServerInfo, describeServer } from './server.js';
export type { TransportName } from './transport.js';
