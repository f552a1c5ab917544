// Signs in with an official TypeScript client and runs a research. It prints the address to sign in at, reads the
// address that the browser came back to, and prints the result as JSON.
// Usage: node sign-in.mjs handshake|2026 URL CALLBACK TOPIC
import { createInterface } from "node:readline/promises";

const [era, url, callback, topic] = process.argv.slice(2);
const old = ["index", "streamableHttp", "auth"].map((name) => `@modelcontextprotocol/sdk/client/${name}.js`);
const modules = await Promise.all((era === "2026" ? ["@modelcontextprotocol/client"] : old).map((name) => import(name)));
const { Client, StreamableHTTPClientTransport, UnauthorizedError } = Object.assign({}, ...modules);

const kept = {};
const authProvider = {
  redirectUrl: callback,
  clientMetadata: { client_name: "test", redirect_uris: [callback], grant_types: ["authorization_code", "refresh_token"] },
  redirectToAuthorization: (address) => console.log(address.href),
};
for (const name of ["clientInformation", "tokens", "codeVerifier", "discoveryState"]) {
  authProvider[name] = () => kept[name];
  authProvider[`save${name[0].toUpperCase()}${name.slice(1)}`] = (value) => void (kept[name] = value);
}
const newTransport = () => new StreamableHTTPClientTransport(new URL(url), { authProvider });
const newClient = () => new Client({ name: "test", version: "1" }, era === "2026" ? { versionNegotiation: { mode: "auto" } } : {});

const first = newTransport();
await newClient().connect(first).catch((error) => {
  if (!(error instanceof UnauthorizedError)) throw error;
});
const lines = createInterface({ input: process.stdin });
const back = new URL(await lines.question("")).searchParams;
lines.close();
await first.finishAuth(era === "2026" ? back : back.get("code"));

const client = newClient();
await client.connect(newTransport());
console.log(JSON.stringify(await client.callTool({ name: "research", arguments: { topic } })));
await client.close();
