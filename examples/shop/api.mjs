// Keeps the orders.
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";

/** @type {{ id: number, shipped: boolean }[]} */
const orders = JSON.parse(readFileSync("data/orders.json", "utf8"));

/** Through a second file, so that a stop at any moment leaves the orders whole. */
function save() {
  writeFileSync("data/orders.new", JSON.stringify(orders));
  renameSync("data/orders.new", "data/orders.json");
}

/** @type {Record<string, () => [status: number, body: unknown]>} */
const routes = {
  "GET /health": () => (existsSync("data/break-api") ? [503, "data/break-api exists"] : [200, "ok"]),
  "GET /orders": () => [200, orders],
  "POST /orders": () => {
    const order = { id: orders.length + 1, shipped: false };
    orders.push(order);
    save();
    console.log(`Took order ${order.id}`);
    return [201, order];
  },
  "POST /shipments": () => {
    const order = orders.find(({ shipped }) => !shipped);
    if (!order) return [200, null];
    order.shipped = true;
    save();
    return [201, order];
  },
};

const server = createServer((request, response) => {
  const [status, body] = routes[`${request.method} ${request.url}`]?.() ?? [404, "not found"];
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
});
server.listen(Number(process.env.API_PORT), "127.0.0.1", () => {
  console.log(`Listening on port ${process.env.API_PORT}`);
});
