// Usage: node make-export.js WHIPCORD DIR. DIR holds figure.glb, and gets the resource "crack".
import assert from 'node:assert/strict';
import { Buffer } from 'node:buffer';
import { argv } from 'node:process';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/client/validators/ajv';

const [command, folder] = argv.slice(2);
const client = new Client({ name: 'whipcord-test', version: '1.0.0' });
await client.connect(new StdioClientTransport({ command, args: ['mcp', folder] }));

try {
  const { tools } = await client.listTools();
  const validator = new AjvJsonSchemaValidator();
  const schemas = new Map(tools.map((tool) => [tool.name, validator.getValidator(tool.inputSchema)]));
  assert.equal(schemas.get('lash')({ rate: 61 }).valid, false);

  /**
   * @param {string} name
   * @param {Record<string, unknown>} options
   */
  const call = async (name, options) => {
    assert.equal(schemas.get(name)(options).valid, true, name);
    const result = await client.callTool({ name, arguments: options }, { timeout: 300_000 });
    assert.equal(result.isError, false, JSON.stringify(result.content));
    return result;
  };

  const prop = { kind: 'whip', grip: { pitch: 60 }, physics: { collide: 2 } };
  await call('import', { model: 'figure.glb', clip: 'Swing' });
  await call('lash', { prop });
  assert.deepEqual((await call('check', { prop })).structuredContent.problems, []);
  const image = (await call('render', { prop, frames: 3 })).content.find(({ type }) => type === 'image');
  assert.equal(Buffer.from(image.data, 'base64').toString('latin1', 1, 4), 'PNG');
  assert.deepEqual((await call('export', { dir: 'crack', prop })).structuredContent.warnings, []);
} finally {
  await client.close();
}
