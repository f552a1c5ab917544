// A chat host, as far as a view can tell: the official bridge, and a sandboxed frame. Tests bundle it for the browser.

import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";

window.heard = [];

async function rpc(method, params) {
  const response = await fetch(window.endpoint, {
    method: "POST",
    headers: { "Content-Type": "application/json", Accept: "application/json, text/event-stream" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
  });
  return JSON.parse((await response.text()).split("\ndata:").at(-1)).result;
}

/** Calls a tool as a model would, and shows the view that it names. */
window.callWithView = async ({ endpoint, name, args, policy, hostContext }) => {
  window.endpoint = endpoint;
  const tool = (await rpc("tools/list", {})).tools.find((each) => each.name === name);
  const [page] = (await rpc("resources/read", { uri: tool._meta.ui.resourceUri })).contents;
  const frame = document.body.appendChild(Object.assign(document.createElement("iframe"), { title: "View", sandbox: "allow-scripts" }));
  const capabilities = { serverTools: {}, openLinks: {}, message: { text: {} } };
  const bridge = (window.bridge = new AppBridge(null, { name: "Test host", version: "1" }, capabilities, { hostContext }));
  const note = (params) => (window.heard.push(params), {});
  bridge.oncalltool = async (params) => {
    const result = await rpc("tools/call", params);
    window.heard.push({ answered: params, at: performance.timeOrigin + performance.now() });
    return result;
  };
  bridge.onmessage = async (params) => note(params);
  bridge.onopenlink = async (params) => note(params);
  bridge.onrequestdisplaymode = async ({ mode }) => ({ mode });
  bridge.onsizechange = ({ height }) => (frame.style.height = `${height}px`);
  bridge.oninitialized = async () => {
    await bridge.sendToolInput({ arguments: args });
    // Some hosts hand over nothing but the content.
    const { content, isError } = await rpc("tools/call", { name, arguments: args });
    window.resultAt = performance.timeOrigin + performance.now();
    await bridge.sendToolResult({ content, isError });
  };
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.srcdoc = page.text.replace("<title>", `<meta http-equiv="Content-Security-Policy" content="${policy}"><title>`);
};
