import { createDecipheriv, createECDH, hkdfSync, randomBytes } from "node:crypto";
import type { Receiver } from "./receiver";

const derive = (secret: Buffer, salt: Buffer, info: string | Buffer, length: number) =>
  Buffer.from(hkdfSync("sha256", secret, salt, info, length));

/** A browser's side of a push subscription. It decrypts by RFC 8291 itself, with nothing of the sender's package. */
export class PushDevice {
  readonly #path = `/push/${randomBytes(8).toString("hex")}`;
  readonly #pair = createECDH("prime256v1");
  readonly #publicKey = this.#pair.generateKeys();
  readonly #auth = randomBytes(16);

  constructor(private readonly service: Receiver) {}

  get subscription() {
    const keys = { p256dh: this.#publicKey.toString("base64url"), auth: this.#auth.toString("base64url") };
    return { endpoint: this.service.url + this.#path, keys };
  }

  get requests() {
    return this.service.requests.filter(({ path }) => path === this.#path);
  }

  get messages() {
    return this.requests.map(({ body }) => JSON.parse(this.#decrypt(body)));
  }

  get titles(): string[] {
    return this.messages.map(({ title }) => title);
  }

  message(text: string) {
    return this.service.until(() => this.messages.find(({ title }) => title.includes(text)));
  }

  /** The body is a salt, a record size, the sender's key with its length, and one record. */
  #decrypt(body: Buffer) {
    const salt = body.subarray(0, 16);
    const senderKey = body.subarray(21, 21 + body.readUInt8(20));
    const record = body.subarray(21 + senderKey.length);
    const info = Buffer.concat([Buffer.from("WebPush: info\0"), this.#publicKey, senderKey]);
    const secret = derive(this.#pair.computeSecret(senderKey), this.#auth, info, 32);
    const decipher = createDecipheriv(
      "aes-128-gcm",
      derive(secret, salt, "Content-Encoding: aes128gcm\0", 16),
      derive(secret, salt, "Content-Encoding: nonce\0", 12),
    ).setAuthTag(record.subarray(-16));
    const padded = Buffer.concat([decipher.update(record.subarray(0, -16)), decipher.final()]);
    return padded.subarray(0, padded.lastIndexOf(2)).toString();
  }
}
