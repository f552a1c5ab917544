// Calls one tool with an official TypeScript client, follows a job to its end, and prints what it saw as JSON.
// Usage: node call.mjs '{"era": "handshake" | "2026", "command", "args", "env", "tool", "arguments", "timeoutMs"}'
const job = JSON.parse(process.argv[2]);
const modern = job.era === "2026";
const [clientModule, stdioModule] = modern
  ? ["@modelcontextprotocol/client", "@modelcontextprotocol/client/stdio"]
  : ["@modelcontextprotocol/sdk/client/index.js", "@modelcontextprotocol/sdk/client/stdio.js"];
const { Client } = await import(clientModule);
const { StdioClientTransport } = await import(stdioModule);

const client = new Client({ name: "test", version: "1" }, modern ? { versionNegotiation: { mode: "auto" } } : {});
await client.connect(new StdioClientTransport({ command: job.command, args: job.args, env: job.env, stderr: "ignore" }));

const progress = [];
const options = { onprogress: ({ message }) => progress.push(message), ...(job.timeoutMs && { timeout: job.timeoutMs }) };
const call = (name, args) =>
  modern ? client.callTool({ name, arguments: args }, options) : client.callTool({ name, arguments: args }, undefined, options);

function runningJobId(result) {
  try {
    const state = JSON.parse(result.content[0].text);
    return ["queued", "running"].includes(state.status) && state.job_id;
  } catch {
    return false;
  }
}

const tools = (await client.listTools()).tools.map(({ name }) => name);
let result = await call(job.tool, job.arguments);
let calls = 1;
for (let id; (id = runningJobId(result)); calls++) result = await call("get_result", { job_id: id });
await client.close();
console.log(JSON.stringify({ tools, result, calls, progress }));
