// Reads WARC files with warcio and checks every digest. For each response it prints the URL, the
// status and the start of the decoded body.
const assert = require("node:assert");
const { createHash } = require("node:crypto");
const { createReadStream } = require("node:fs");
const { WARCParser } = require("warcio");

function digestOf(bytes) {
  const hash = createHash("sha1").update(bytes).digest("hex");
  const digits = BigInt(`0x${hash}`).toString(32).padStart(32, "0");
  const letters = [...digits].map((digit) => "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"[parseInt(digit, 32)]);
  return `sha1:${letters.join("")}`;
}

async function check(file) {
  for await (const record of new WARCParser(createReadStream(file), { parseHttp: false })) {
    assert.equal(digestOf(await record.readFully()), record.warcBlockDigest);
  }
  for await (const record of new WARCParser(createReadStream(file))) {
    if (record.warcType !== "response") continue;
    assert.equal(digestOf(await record.readFully()), record.warcPayloadDigest);
  }
  for await (const record of new WARCParser(createReadStream(file))) {
    if (record.warcType !== "response") continue;
    const start = (await record.contentText()).slice(0, 15);
    console.log(record.warcTargetURI, record.httpHeaders.statusCode, start);
  }
}

(async () => {
  for (const file of process.argv.slice(2)) await check(file);
})();
