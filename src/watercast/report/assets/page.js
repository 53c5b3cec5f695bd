// Unpacks and draws the series on show, sorts tables, and fits the charts to the screen or the paper.
const PAPER = 680; // pixels of text on A4 or Letter, within the margins in page.css
const touch = matchMedia("(pointer: coarse)").matches;
const packed = document.querySelectorAll("script.packed");
const stage = document.getElementById("series");
const picker = document.getElementById("picker");
const config = {
  displaylogo: false,
  showSendToCloud: false,
  displayModeBar: touch ? false : "hover",
  modeBarButtons: [["toImage", "resetScale2d"]],
};

// The reverse of packing.py. Plotly would shift numeric times into the reader's zone, so it gets text.
async function unpack(script) {
  const bytes = Uint8Array.from(atob(script.textContent), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return JSON.parse(await new Response(stream).text(), (_, value) => {
    if (!value?.repeats) return value;
    let time = 0;
    const steps = value.seconds.flatMap((step, run) => Array(value.repeats[run]).fill(step));
    return steps.map((step) => new Date(1000 * (time += step)).toISOString().slice(0, 19));
  });
}

const shared = await unpack(document.getElementById("shared"));

const waiting = new WeakMap(); // the figures of charts that are hidden, and drawn when a link reveals them
async function draw(charts, figures) {
  for (const chart of charts) if (chart.closest("[hidden]")) waiting.set(chart, figures);
  for (const chart of [...charts].filter((each) => !each.closest("[hidden]"))) {
    if (!chart.isConnected) return; // the reader has moved on
    const { data, layout } = figures[chart.dataset.figure];
    // On a touch screen, dragging must scroll the page.
    const fitted = { template: shared.template, width: chart.clientWidth, dragmode: touch ? false : "zoom" };
    await Plotly.newPlot(chart, data, { ...layout, ...fitted }, config);
    await new Promise((resume) => setTimeout(resume));
  }
}

let latest = 0;
async function show(choice) {
  const turn = ++latest;
  stage.ariaBusy = "true";
  const chosen = await Promise.all((choice === "all" ? [...packed] : [packed[choice]]).map(unpack));
  if (turn !== latest) return;
  stage.querySelectorAll(".js-plotly-plot").forEach((chart) => Plotly.purge(chart));
  stage.innerHTML = chosen.map((series) => series.html).join(""); // escaped when the page was written
  const charts = [...stage.children].map((article) => article.querySelectorAll(".chart"));
  for (const [index, series] of chosen.entries()) await draw(charts[index], series.figures);
  if (turn === latest) stage.ariaBusy = "false";
}

function choose(value) {
  picker.value = value;
  return show(value);
}

// Brings the chart that a link names into view, in place of the others that it takes turns with.
async function reveal({ chart: name, of: series }) {
  const names = [...(picker?.options ?? [])].map((option) => option.textContent);
  const index = picker ? names.indexOf(series) : 0;
  if (series && index < 0) return; // the page has no room for that series' charts
  if (series && picker && picker.value !== "all" && picker.selectedIndex !== index) await choose(index);
  const place = series ? stage.children[picker?.value === "all" ? index : 0] : document;
  const chart = place.querySelector(`.chart[data-figure="${name}"]`);
  const figure = chart.closest("figure");
  for (const other of figure.parentElement.querySelectorAll(".in-turn")) other.hidden = other !== figure;
  if (waiting.has(chart)) await draw([chart], waiting.get(chart));
  fitScreen();
  figure.scrollIntoView();
}

// Numbers start with the largest and words with the first; a cell without a value always comes last.
function sort(heading) {
  const numeric = heading.classList.contains("number");
  const rising = heading.ariaSort ? heading.ariaSort === "descending" : !numeric;
  for (const other of heading.parentElement.children) other.ariaSort = null;
  heading.ariaSort = rising ? "ascending" : "descending";
  const body = heading.closest("table").tBodies[0];
  const words = new Intl.Collator(undefined, { numeric: true });
  const keyed = [...body.rows].map((row) => {
    const cell = row.cells[heading.cellIndex];
    return { row, key: numeric ? cell.dataset.value : cell.textContent };
  });
  const order = (a, b) => (rising ? 1 : -1) * (numeric ? a - b : words.compare(a, b));
  keyed.sort((a, b) => (a.key && b.key ? order(a.key, b.key) : !a.key - !b.key));
  body.append(...keyed.map(({ row }) => row));
}

function fit(widthOf) {
  for (const chart of document.querySelectorAll(".js-plotly-plot")) {
    const width = widthOf(chart);
    if (width && width !== chart.layout.width) Plotly.relayout(chart, { width });
  }
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (button?.dataset.series) {
    choose(button.dataset.series);
    document.getElementById("detail").scrollIntoView();
  } else if (button?.dataset.chart) {
    reveal(button.dataset);
  } else if (button?.dataset.move) {
    choose((picker.selectedIndex + Number(button.dataset.move) + packed.length) % packed.length);
  } else if (button?.closest("thead")) {
    sort(button.parentElement);
  }
});
picker?.addEventListener("change", () => show(picker.value));

let printing = false;
const fitScreen = () => printing || fit((chart) => chart.clientWidth);
addEventListener("resize", fitScreen);
addEventListener("beforeprint", () => {
  printing = true;
  fit((chart) => (chart.closest(".half") ? PAPER / 2 - 10 : PAPER));
});
addEventListener("afterprint", () => {
  printing = false;
  fitScreen();
});

await draw(document.querySelectorAll("main > .card .chart"), shared.figures);
if (!latest) await show(0);
