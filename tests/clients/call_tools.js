// call_tools.js JOB: as call_tools.py, with the official TypeScript client.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const job = JSON.parse(process.argv[2]);
const requestInit = { headers: { Authorization: `Bearer ${job.token}` } };
const transport = job.command
  ? new StdioClientTransport({ command: job.command, args: ["mcp"], env: process.env })
  : new StreamableHTTPClientTransport(new URL(job.url), { requestInit });
const mode = job.modern ? { pin: "2026-07-28" } : "legacy";
const client = new Client({ name: "call-tools", version: "0" }, { versionNegotiation: { mode } });
await client.connect(transport);

const tools = (await client.listTools()).tools.map((tool) => tool.name);
const answers = [];
for (const call of job.calls) {
  const result = await client.callTool(call);
  answers.push({ failed: result.isError, text: result.content.map((block) => block.text).join("") });
}
const prompt = JSON.stringify(await client.getPrompt({ name: "port_from_godot_3", arguments: { path: "old.gd" } }));
const resource = JSON.stringify(await client.readResource({ uri: "godot://status" }));
await client.close();
console.log(JSON.stringify({ tools, answers, prompt, resource }));
