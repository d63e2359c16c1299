// Try it with: curl -X POST 'http://127.0.0.1:8080/barrels?x=1&y=2'
import { once } from 'node:events';
import { createServer } from 'node:http';
import { env } from 'node:process';
import pg from 'pg';

const database = new pg.Pool({ connectionString: env.DATABASE_URL });
// Without a handler, an idle connection that breaks would stop the resource.
database.on('error', (error) => console.warn(`lost a connection to the database: ${error.message}`));

const spawn = ({ x, y }) => kcds.world.Prop.spawn('shape:cylinder', { x, y, z: 0 });

await database.query('create table if not exists barrels (x double precision, y double precision)');
(await database.query('select x, y from barrels')).rows.forEach(spawn);

const server = createServer(async (request, response) => {
  let barrel;
  try {
    const { pathname, searchParams } = new URL(request.url, 'http://localhost');
    if (request.method !== 'POST' || pathname !== '/barrels') return void response.writeHead(404).end();
    const [x, y] = ['x', 'y'].map((name) => Number(searchParams.get(name)));
    barrel = spawn({ x, y });
    await database.query('insert into barrels values ($1, $2)', [x, y]);
    response.writeHead(201).end(`${barrel.id}\n`);
  } catch (error) {
    barrel?.destroy();
    response.writeHead(barrel ? 500 : 400).end(`${error.message}\n`);
  }
});
await once(server.listen(kcds.core.Config.get('port'), '127.0.0.1'), 'listening');
console.log(`POST to http://127.0.0.1:${server.address().port}/barrels?x=1&y=2`);
