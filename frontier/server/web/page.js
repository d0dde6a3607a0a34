// Crawled text reaches the document only as text nodes.
"use strict";

const POLL_MS = 1000;
const KEPT_SAMPLES = 900;
const RATE_SAMPLES = 5;  // Over one, a polite crawl of one host would flicker between 0 and 1.

const byId = (id) => document.getElementById(id);
const count = new Intl.NumberFormat("en").format;
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;
const chance = (rate) => (rate === 0 ? "0" : rate.toExponential(1).replace(".0e", "e"));

function bytes(size) {
  const units = ["B", "kB", "MB", "GB", "TB", "PB"];
  let unit = 0;
  for (; size >= 999.5 && unit < units.length - 1; ++unit) size /= 1000;
  return `${Number(size.toPrecision(3))} ${units[unit]}`;
}

function duration(ms) {
  if (ms < 1000) return `${ms}ms`;
  if (ms < 60_000) return `${Number((ms / 1000).toPrecision(2))}s`;
  const s = Math.floor(ms / 1000);
  if (s < 3600) return `${Math.floor(s / 60)}m ${s % 60}s`;
  if (s < 86400) return `${Math.floor(s / 3600)}h ${Math.floor(s / 60) % 60}m`;
  return `${Math.floor(s / 86400)}d ${Math.floor(s / 3600) % 24}h`;
}

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const element = (tag, attributes, ...children) =>
  filled(document.createElement(tag), attributes, children);
const shape = (tag, attributes, ...children) =>
  filled(document.createElementNS(byId("queue").namespaceURI, tag), attributes, children);

// A heading that starts with "#" is for a column of figures.
function showTable(id, headings, rows, whenEmpty) {
  const line = (tag, cells) => element("tr", {}, ...cells.map((cell, column) =>
    element(tag, { class: headings[column].startsWith("#") ? "figure" : "" }, cell)));
  const table = element("tbody", {}, ...(rows.length === 0
    ? [element("tr", {}, element("td", { class: "empty" }, whenEmpty))]
    : [line("th", headings.map((text) => text.replace("#", ""))), ...rows.map((row) => line("td", row))]));
  // Leaving an unchanged table alone lets its text be selected.
  if (!table.isEqualNode(byId(id).firstChild)) byId(id).replaceChildren(table);
}

function roundCeiling(value) {
  const power = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  return power * [1, 1.2, 1.6, 2, 3, 4, 6, 8, 10].find((step) => step * power >= value);
}

function showChart(id, points) {
  const { width, height } = byId(id).getBoundingClientRect();
  const [left, top, bottom] = [40, 8, height - 18];
  const end = points.at(-1)?.ms ?? 0;
  const span = Math.max(end - (points[0]?.ms ?? 0), 10_000);
  const ceiling = roundCeiling(Math.max(0, ...points.map((point) => point.value)));
  const x = (ms) => width - ((end - ms) / span) * (width - left);
  const y = (value) => bottom - (value / ceiling) * (bottom - top);
  const path = points.map((point) => `${x(point.ms)},${y(point.value)}`).join(" ");
  byId(id).replaceChildren(
    ...[0, ceiling / 2, ceiling].flatMap((value) => [
      shape("line", { x1: left, x2: width, y1: y(value), y2: y(value) }),
      shape("text", { x: left - 6, y: y(value) + 4, "text-anchor": "end" }, compact(value))]),
    shape("text", { x: left, y: height - 2 }, `${duration(span)} ago`),
    shape("text", { x: width, y: height - 2, "text-anchor": "end" }, "now"),
    shape("polygon", { points: `${x(points[0]?.ms ?? end)},${bottom} ${path} ${width},${bottom}` }),
    shape("polyline", { points: path }));
  byId(`${id}-now`).textContent = points.length === 0 ? "" : compact(points.at(-1).value);
}

let samples = [];

function showCharts(status) {
  const sample = { ms: status.uptime_ms, pages: status.fetched + status.failed,
                   urls: status.admitted, queued: status.queued };
  if (sample.ms < samples.at(-1)?.ms) samples = [];  // The frontier was restarted.
  if (sample.ms !== samples.at(-1)?.ms) samples = [...samples.slice(-KEPT_SAMPLES), sample];
  const rate = (field) => samples.slice(1).map((now, index) => {
    const before = samples[Math.max(index + 1 - RATE_SAMPLES, 0)];
    return { ms: now.ms, value: Math.max(now[field] - before[field], 0) * 1000 / (now.ms - before.ms) };
  });
  showChart("pages", rate("pages"));
  showChart("urls", rate("urls"));
  showChart("queue", samples.map(({ ms, queued }) => ({ ms, value: queued })));
}

function showTotals(status) {
  const totals = [
    ["Fetched", count(status.fetched)], ["Failed", count(status.failed)],
    ["Skipped", count(status.skipped)], ["Queued", count(status.queued)],
    ["In flight", count(status.in_flight)],
    ...(status.scheduled > 0 ? [["Scheduled", count(status.scheduled)]] : []),
    ["Hosts", count(status.hosts)],
    ...(status.parked_hosts > 0 ? [["Parked hosts", count(status.parked_hosts)]] : []),
    ["Downloaded", bytes(status.body_bytes)], ["Filter", bytes(status.filter_bytes)]];
  byId("totals").replaceChildren(...totals.map(([name, value]) =>
    element("div", {}, element("dt", {}, name), element("dd", {}, value))));
}

function showTables(status) {
  byId("error-rate").textContent =
    `Error rate ${chance(status.error_rate)}, against a target of ${chance(status.target_error_rate)}.`;
  showTable("stages", ["Stage", "Fill", "#URLs", "#Capacity", "#Memory", "#Error rate"],
    status.stage_details.map((stage, index) => [
      String(index + 1), element("progress", { max: stage.capacity, value: stage.count }),
      count(stage.count), count(stage.capacity), bytes(stage.bytes), chance(stage.error_rate)]),
    "No stages.");
  showTable("workers", ["Name", "#In flight", "#Reported"],
    status.workers.map((worker) => [worker.name, count(worker.in_flight), count(worker.reported)]),
    "No worker is connected.");
  showTable("hosts", ["Host", "State", "#Queued", "#Finished", "#Delay"],
    status.busiest_hosts.map((host) => [
      host.origin, host.state, count(host.queued), count(host.finished), duration(host.delay_ms)]),
    "No host has URLs queued.");
  showTable("counts", ["What", "#Count"],
    [["Status", status.statuses], ["Left out:", status.refused], ["Blocklist:", status.blocked]]
      .flatMap(([kind, counts]) =>
        Object.entries(counts).map(([name, number]) => [`${kind} ${name}`, count(number)])),
    "Nothing yet.");
  showTable("failures", ["URL", "Reason", "#Time"],
    status.recent_failures.map((failure) => [
      failure.url, failure.reason, new Date(failure.time_ms).toLocaleTimeString()]),
    "None.");
}

function showState(state, style, notes) {
  Object.assign(byId("state"), { textContent: state, className: style });
  byId("note").textContent = notes.filter(Boolean).join(" · ");
  document.title = `bloomfront: ${state}`;
  document.querySelector("main").classList.toggle("stale", style === "silent");
}

async function fetchStatus() {
  try {
    const response = await fetch("status.json", { signal: AbortSignal.timeout(10_000) });
    return response.ok ? await response.json() : null;
  } catch {
    return null;
  }
}

async function refresh() {
  const status = await fetchStatus();
  setTimeout(refresh, POLL_MS);
  if (!status) {
    showState("not answering", "silent", ["The crawl has ended, or the frontier cannot be reached."]);
    return;
  }
  showState(status.state, status.state, [
    status.end_reason, `up ${duration(status.uptime_ms)}`,
    status.shards > 0 && `${status.shards} shards, ${count(status.in_transit)} batches in transit`,
    status.missing_shards.length > 0 && `no answer from shard ${status.missing_shards.join(", ")}`]);
  showTotals(status);
  showCharts(status);
  showTables(status);
}

refresh();
