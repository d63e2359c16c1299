// The lines that connect an AI agent to this project.
import type { JSX } from 'preact';
import { showError } from '../host';
import { notice, setup } from '../store';

export function Ai(): JSX.Element {
  const { program, folder } = setup.value;
  const lines = `{\n  "mcpServers": {\n    "whipcord": ${JSON.stringify({ command: program, args: ['mcp', folder] })}\n  }\n}`;
  const copy = (): void => void navigator.clipboard.writeText(lines).then(() => (notice.value = { kind: 'done', text: 'Copied.' }), showError);
  return (
    <div class="ai">
      <p>Add these lines to your MCP client’s settings. The agent then works on this project: you see each change at once, and can undo it.</p>
      <pre>{lines}</pre>
      <button onClick={copy}>Copy</button>
    </div>
  );
}
