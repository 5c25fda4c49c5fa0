"use strict";
const PAGE = 8;
const ids = ["metric", "system", "noise", "other", "search", "more", "shown"];
const [metric, system, noise, other, search, more, shown] = ids.map((id) => document.getElementById(id));
const examples = [...document.querySelectorAll(".example")];
const texts = new Map(
  examples.map((example) => {
    const lines = [...example.querySelectorAll("p")].map((line) => line.textContent);
    return [example, lines.join("\n").toLowerCase()];
  }),
);
let limit = PAGE;

function showMetric() {
  for (const map of document.querySelectorAll("[data-metric]")) {
    map.hidden = map.dataset.metric !== metric.value;
  }
}

function showExamples() {
  // A hard sentence is among the worst under most noises; it shows once for each system.
  const seen = new Set();
  for (const example of examples) {
    const data = example.dataset;
    const key = `${data.line} ${data.system}`;
    const fits =
      !seen.has(key) &&
      [system, noise].every(({ id, value }) => !value || data[id] === value) &&
      data.other === other.value &&
      texts.get(example).includes(search.value.trim().toLowerCase());
    if (fits) seen.add(key);
    example.hidden = !fits || seen.size > limit;
  }
  const matching = seen.size;
  more.hidden = matching <= limit;
  shown.textContent = matching
    ? `Showing ${Math.min(limit, matching)} of ${matching}.`
    : "No example matches.";
}

metric.addEventListener("change", showMetric);
for (const filter of [system, noise, other, search]) {
  filter.addEventListener("input", () => {
    limit = PAGE;
    showExamples();
  });
}
more.addEventListener("click", () => {
  limit += 3 * PAGE;
  showExamples();
});
for (const control of document.querySelectorAll(".control")) control.hidden = false;
showMetric();
showExamples();
