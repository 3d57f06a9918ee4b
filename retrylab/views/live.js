// The browser's half of LiveChart: embed the spec once, then swap rows.

async function loadVega(model) {
  const id = model.get("vega").replace("IPY_MODEL_", "");
  const source = (await model.widget_manager.get_model(id)).get("source");
  const url = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  await import(url);
  URL.revokeObjectURL(url);
  return globalThis.vegaEmbed;
}

async function render({ model, el }) {
  el.classList.add("retrylab-live");
  const words = el.appendChild(document.createElement("p"));
  const plot = el.appendChild(document.createElement("div"));
  words.setAttribute("role", "status");
  words.textContent = "Loading the chart...";

  const embed = await (globalThis.retrylabVega ??= loadVega(model));
  let spec = null;
  let embedded = null;

  // Frames that arrive during a draw are skipped, except the last.
  let shown = null;
  let drawing = false;
  async function draw() {
    if (drawing) return;
    drawing = true;
    try {
      while (shown !== model.get("frame")) {
        shown = model.get("frame");
        if (spec !== model.get("spec")) {
          spec = model.get("spec");
          embedded?.finalize();
          embedded = await embed(plot, spec, { actions: false, renderer: "svg", hover: false });
        }
        const { view } = embedded;
        // Vega writes ids into the rows that it is given, so it gets copies.
        for (const [name, rows] of Object.entries(shown.rows ?? {})) {
          view.data(name, structuredClone(rows));
        }
        await view.runAsync();
        words.textContent = shown.words;
        el.classList.toggle("retrylab-problem", !shown.rows);
      }
    } finally {
      drawing = false;
    }
  }
  model.on("change:frame", draw);
  await draw();
  return () => embedded?.finalize();
}

export default { render };
