// Prints whether each [schema, document] pair is valid, as a JSON list.
import { readFileSync } from 'node:fs';
import { argv, stdout } from 'node:process';
import Ajv from 'ajv';

const [folder, cases] = argv.slice(2);
const schema = (name) => JSON.parse(readFileSync(`${folder}/${name}.schema.json`, 'utf8'));
const verdicts = JSON.parse(cases).map(([name, document]) => new Ajv({ strict: false }).validate(schema(name), document));
stdout.write(JSON.stringify(verdicts));
