// The shop's one page.
import { createServer } from "node:http";

const api = `http://127.0.0.1:${process.env.API_PORT}`;

/** @param {{ shipped: boolean }[]} orders */
const page = (orders) => `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>Shop</title>
<style>
  body { margin: 0; min-height: 100vh; display: grid; place-items: center; background: #f4efe6; font: 20px system-ui; }
  main { padding: 32px 64px; border-radius: 20px; background: white; color: #33291c; text-align: center; }
  button { padding: 14px 28px; border: 0; border-radius: 10px; background: #1f6f5c; color: white; font: inherit; }
</style>
<main>
  <h1>The teapot shop</h1>
  <form method="post"><button>Order a teapot</button></form>
  <p>${orders.length} ordered, ${orders.filter(({ shipped }) => shipped).length} shipped.</p>
</main>`;

/**
 * @param {import("node:http").IncomingMessage} request
 * @param {import("node:http").ServerResponse} response
 */
async function answer(request, response) {
  if (request.url !== "/") return response.writeHead(404).end();
  console.log(`${request.method} /`);
  try {
    if (request.method === "POST") {
      await fetch(`${api}/orders`, { method: "POST" });
      return response.writeHead(303, { location: "/" }).end();
    }
    /** @type {{ shipped: boolean }[]} */
    const orders = await (await fetch(`${api}/orders`)).json();
    response.writeHead(200, { "content-type": "text/html" }).end(page(orders));
  } catch {
    console.error("The API does not answer");
    response.writeHead(502).end("The API does not answer.");
  }
}

const server = createServer((request, response) => void answer(request, response));
server.listen(Number(process.env.WEB_PORT), "127.0.0.1", () => {
  console.log(`The shop is open at http://127.0.0.1:${process.env.WEB_PORT}`);
});
