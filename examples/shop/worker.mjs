// Ships an order a second.
import { existsSync } from "node:fs";
import { setTimeout } from "node:timers/promises";

const api = `http://127.0.0.1:${process.env.API_PORT}`;

function crashIfBroken() {
  if (!existsSync("data/break-worker")) return;
  // A line that starts with a level is listed in the dashboard's Errors tab.
  console.error("ERROR The conveyor is jammed. Remove data/break-worker to free it.");
  process.exit(1);
}

crashIfBroken();
console.log("Waiting for orders. To see a crash loop, create data/break-worker in the shop's folder.");
for (;;) {
  try {
    /** @type {{ id: number } | null} */
    const order = await (await fetch(`${api}/shipments`, { method: "POST" })).json();
    if (order) console.log(`Shipped order ${order.id}`);
  } catch {
    console.error("WARN The API does not answer");
  }
  await setTimeout(1000);
  crashIfBroken();
}
