// A real OpenID Connect provider on loopback. Any name signs in, as NAME@example.org; "unverified" has no verified address.
// Usage: node provider.mjs PORT CLIENT_SECRET CALLBACK...
import Provider from "oidc-provider";

const [port, secret, ...callbacks] = process.argv.slice(2);
const client = { client_id: "scoutkit", client_secret: secret, redirect_uris: callbacks };
const provider = new Provider(`http://127.0.0.1:${port}`, {
  clients: [{ ...client, grant_types: ["authorization_code", "refresh_token"] }],
  claims: { openid: ["sub"], email: ["email", "email_verified"] },
  findAccount: (_, sub) => ({
    accountId: sub,
    claims: () => ({ sub, email: `${sub}@example.org`, email_verified: sub !== "unverified" }),
  }),
});
provider.listen(port, "127.0.0.1");
