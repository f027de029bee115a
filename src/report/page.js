// Values on hover, legends that toggle, and saving figures. The page reads well without it.
"use strict";
(() => {
  const REACH = 30; // how near the pointer must come to a point, in the figure's units
  const all = (root, selector) => [...root.querySelectorAll(selector)];
  const numbers = (text) => (text === undefined ? null : text.split(" ").map(Number));
  const strings = (text) => (text === undefined ? null : JSON.parse(text));
  const tip = Object.assign(document.createElement("div"), { id: "tip", hidden: true });
  document.body.append(tip);

  function makeAxis([from, to, low, high, log], label, names) {
    const warp = log ? Math.log : (value) => value;
    const share = (value) =>
      (warp(Math.min(Math.max(value, low), high)) - warp(low)) / (warp(high) - warp(low));
    return {
      length: high - low,
      place: (value) => from + share(value) * (to - from),
      cell: (place) => Math.floor(((place - from) / (to - from)) * (high - low)),
      name: (value) => (names ? names[value] : String(value)),
      tell: (value) => (names ? names[value] : label ? `${label}: ${value}` : String(value)),
    };
  }

  function axesOf({ dataset }) {
    const frame = numbers(dataset.frame);
    return [
      makeAxis(frame.slice(0, 5), dataset.xLabel, strings(dataset.xNames)),
      makeAxis(frame.slice(5), dataset.yLabel, strings(dataset.yNames)),
    ];
  }

  function pointsOf(series, x, y) {
    const { dataset } = series;
    const [xs, spreads] = [numbers(dataset.x), numbers(dataset.spread)];
    const labels = strings(dataset.labels);
    return (numbers(dataset.y) ?? []).map((value, i) => ({
      series,
      x: x.place(xs ? xs[i] : i) + Number(dataset.shift ?? 0),
      y: y.place(value),
      lines: () => [
        ...new Set([dataset.name, labels?.[i], x.tell(xs ? xs[i] : i)]),
        y.tell(value) + (spreads?.[i] > 0 ? ` ± ${spreads[i].toPrecision(2)}` : ""),
      ],
    }));
  }

  // Each finder returns a function from a place in the figure to what lies there.
  function pointFinder(plot) {
    const [x, y] = axesOf(plot);
    const points = all(plot, ".series").flatMap((series) => pointsOf(series, x, y));
    return (at) => {
      let nearest = null;
      let least = REACH;
      for (const point of points) {
        const isBar = "shift" in point.series.dataset;
        const distance = Math.hypot(point.x - at.x, (point.y - at.y) * (isBar ? 0.1 : 1));
        if (distance <= least && !point.series.classList.contains("off"))
          [nearest, least] = [point, distance];
      }
      return nearest;
    };
  }

  function cellFinder(map) {
    const [x, y] = axesOf(map);
    const values = numbers(map.dataset.values);
    return (at) => {
      const [row, column] = [y.cell(at.y), x.cell(at.x)];
      if (!values || row < 0 || column < 0 || row >= y.length || column >= x.length) return null;
      const value = values[row * x.length + column];
      return { lines: () => [`${y.name(row)} × ${x.name(column)}`, isNaN(value) ? "–" : `${value}`] };
    };
  }

  function showTip(lines, event) {
    tip.textContent = lines.filter(Boolean).join("\n");
    tip.hidden = false;
    const room = document.documentElement.clientWidth - tip.offsetWidth - 4;
    const above = event.clientY - tip.offsetHeight - 12;
    tip.style.left = `${Math.max(4, Math.min(event.clientX + 14, room))}px`;
    tip.style.top = `${above < 0 ? event.clientY + 18 : above}px`;
  }

  function addHover(svg) {
    const [plot, map] = [svg.querySelector(".plot"), svg.querySelector(".map")];
    if (!plot && !map) return;
    const ring = document.createElementNS(svg.namespaceURI, "circle");
    const style = { r: 5.5, fill: "none", "stroke-width": 2, class: "ring" };
    for (const [name, value] of Object.entries(style)) ring.setAttribute(name, value);
    const hide = () => {
      tip.hidden = true;
      ring.remove();
    };
    let find;
    const show = (event) => {
      find ??= plot ? pointFinder(plot) : cellFinder(map);
      const pointer = new DOMPoint(event.clientX, event.clientY);
      const found = find(pointer.matrixTransform(svg.getScreenCTM().inverse()));
      if (!found || event.target.closest(".key")) return hide();
      showTip(found.lines(), event);
      if (!found.series) return;
      ring.setAttribute("cx", found.x);
      ring.setAttribute("cy", found.y);
      ring.setAttribute("stroke", found.series.dataset.colour);
      svg.append(ring);
    };
    svg.addEventListener("pointermove", show);
    svg.addEventListener("pointerdown", show);
    svg.addEventListener("pointerleave", hide);
  }

  // A click toggles a series throughout its family; a double click shows it alone, or all again.
  function addLegend(svg) {
    const { family } = svg.dataset;
    const kin = all(document, "svg").filter((s) => s === svg || (family && s.dataset.family === family));
    const members = (selector) => kin.flatMap((s) => all(s, `${selector}[data-name]`));
    const mark = (style, test) =>
      [...members(".series"), ...members(".key")].forEach((element) => {
        const on = element.classList.toggle(style, test(element.dataset.name, element));
        if (style === "off" && element.matches(".key")) element.setAttribute("aria-pressed", !on);
      });
    const isOff = (element) => element.classList.contains("off");
    for (const key of all(svg, ".key")) {
      const own = key.dataset.name;
      const light = (on) => {
        mark("dim", (name) => on && name !== own);
        mark("lit", (name) => on && name === own);
      };
      const toggle = () => {
        const off = !isOff(key);
        mark("off", (name, element) => (name === own ? off : isOff(element)));
        light(false);
      };
      const isolate = () => {
        const alone = all(svg, ".key").every((other) => other === key || isOff(other));
        mark("off", (name) => !alone && name !== own);
      };
      const attributes = { role: "button", tabindex: 0, "aria-pressed": true, "aria-label": own };
      for (const [name, value] of Object.entries(attributes)) key.setAttribute(name, value);
      key.addEventListener("click", toggle);
      key.addEventListener("dblclick", isolate);
      key.addEventListener("keydown", (event) => event.key === "Enter" && toggle());
      key.addEventListener("pointerenter", () => light(!isOff(key)));
      key.addEventListener("pointerleave", () => light(false));
    }
  }

  // The file shows what the reader sees: series that are toggled off stay out.
  function addSaving(figure) {
    const button = Object.assign(document.createElement("button"), { className: "save" });
    button.textContent = "Save SVG";
    button.addEventListener("click", () => {
      const copy = figure.querySelector("svg").cloneNode(true);
      all(copy, ".off, .ring").forEach((element) => element.remove());
      const text = new XMLSerializer().serializeToString(copy);
      const href = URL.createObjectURL(new Blob([text], { type: "image/svg+xml" }));
      Object.assign(document.createElement("a"), { href, download: figure.dataset.file }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60000);
    });
    figure.append(button);
  }

  for (const figure of all(document, "figure")) {
    addHover(figure.querySelector("svg"));
    addLegend(figure.querySelector("svg"));
    addSaving(figure);
  }
})();
