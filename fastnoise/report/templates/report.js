"use strict";
const PAGE = 8;
const [metric, system, noise, more, shown] = ["metric", "system", "noise", "more", "shown"].map(
  (id) => document.getElementById(id),
);
const examples = [...document.querySelectorAll(".example")];
let limit = PAGE;

function showMetric() {
  for (const map of document.querySelectorAll("[data-metric]")) {
    map.hidden = map.dataset.metric !== metric.value;
  }
}

function showExamples() {
  let matching = 0;
  for (const example of examples) {
    const fits = [system, noise].every(({ id, value }) => !value || example.dataset[id] === value);
    if (fits) matching += 1;
    example.hidden = !fits || matching > limit;
  }
  more.hidden = matching <= limit;
  shown.textContent = matching
    ? `Showing ${Math.min(limit, matching)} of ${matching}.`
    : "No translation changed here.";
}

metric.addEventListener("change", showMetric);
for (const filter of [system, noise]) {
  filter.addEventListener("change", () => {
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
