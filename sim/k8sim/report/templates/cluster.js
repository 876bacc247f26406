"use strict";
// Draws the cluster at the time that the reader picks. Names only ever go into textContent.
const byId = (id) => document.getElementById(id);
const past = JSON.parse(byId("history").textContent);
const UNITS = { d: 86400e6, h: 3600e6, m: 60e6, s: 1e6, ms: 1e3 };
const STATES = {
  serving: "serving",
  lost: "believed Ready, but not serving",
  unready: "not ready",
  terminating: "terminating",
  pending: "Pending",
};

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function formatTime(time) {
  let text = "";
  for (const unit of "dhm") {
    if (time >= UNITS[unit]) text += Math.floor(time / UNITS[unit]) + unit;
    time %= UNITS[unit];
  }
  return text + (time || !text ? `${Math.floor(time / 1e3) / 1e3}s` : "");
}

function podState([, , , , bound, leaving, , spells], time) {
  if (time < bound) return "pending";
  if (time >= leaving) return "terminating";
  const spell = spells?.find(([start, end]) => start <= time && time < end);
  return spell ? (spell[2] ? "serving" : "lost") : "unready";
}

function card(name, notes, pods) {
  const title = element("b", "", [name, ...notes].join(" · "));
  const classes = `node ${notes.includes("down") ? "down" : ""} ${pods.length > 12 ? "crowded" : ""}`;
  return element("div", classes, title, ...pods);
}

function draw(time) {
  const nodes = past.nodes.filter(([, , joined, deleted]) => joined <= time && time < deleted);
  const onNode = new Map(nodes.map(([name]) => [name, []]));
  const pending = [];
  const tally = Object.fromEntries(Object.keys(STATES).map((state) => [state, 0]));
  for (const pod of past.pods) {
    const [name, namespace, node, created, , , gone] = pod;
    if (time < created || time >= gone) continue;
    const state = podState(pod, time);
    const home = state === "pending" ? pending : onNode.get(node);
    if (!home) continue;
    const chip = element("span", `pod ${state}`, name);
    chip.title = `${namespace}/${name}: ${STATES[state]}`;
    home.push(chip);
    tally[state] += 1;
  }
  const down = new Set(past.down.filter(([, from, to]) => from <= time && time < to).map(([n]) => n));
  const cordoned = new Map(past.cordons.filter(([, at]) => at <= time).map(([n, , on]) => [n, on]));
  const zones = new Map();
  for (const [name, zone] of nodes) {
    if (!zones.has(zone)) zones.set(zone, element("div", "nodes"));
    const notes = [down.has(name) && "down", cordoned.get(name) && "cordoned"].filter(Boolean);
    zones.get(zone).append(card(name, notes, onNode.get(name)));
  }
  const parts = [...zones].flatMap(([zone, grid]) => [element("h3", "", zone && `Zone ${zone}`), grid]);
  if (pending.length) parts.push(element("h3", "", ""), card("Waiting for a node", [], pending));
  byId("cluster").replaceChildren(...parts);
  byId("tally").replaceChildren(
    ...Object.entries(STATES).map(([state, words]) => element("span", `pod ${state}`, `${tally[state]} ${words}`)),
  );
}

function show(time, source) {
  time = Math.min(Math.round(time), past.end);
  if (source !== "slider") byId("slider").value = time;
  if (source !== "typed") byId("typed").value = formatTime(time);
  draw(time);
}

byId("slider").oninput = ({ target }) => show(Math.round(target.value / 1e6) * 1e6, "slider");
byId("slider").step = Math.max(1, Math.min(1e6, past.end));
byId("typed").oninput = ({ target }) => {
  const parts = [...target.value.matchAll(/([0-9.]+)(ms|[dhms])/g)];
  const time = parts.reduce((sum, [, number, unit]) => sum + number * UNITS[unit], 0);
  if (target.validity.valid && parts.length && time >= 0) show(time, "typed");
};
const starts = [...document.querySelectorAll("button[data-seconds]")];
for (const button of starts) {
  button.onclick = () => {
    show(button.dataset.seconds * 1e6);
    byId("moment").scrollIntoView();
  };
}
show(starts.length ? starts[0].dataset.seconds * 1e6 : past.end);
