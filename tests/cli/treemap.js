// Uses the treemap as a reader would, and then replaces the page with what was seen.
{
  const tiles = (selector = ".tile") => [...document.querySelectorAll(selector)];
  const label = tile => tile.textContent.split(" · ")[0];
  const text = id => document.getElementById(id).textContent;
  const area = element => element.getBoundingClientRect().width * element.getBoundingClientRect().height;
  const type = words => {
    const field = document.getElementById("search");
    field.value = words;
    field.dispatchEvent(new Event("input", { bubbles: true }));
  };
  const seen = [`start: ${text("trail")}`];
  const filled = tiles(".top").reduce((sum, tile) => sum + area(tile), 0) / area(document.getElementById("map"));
  seen.push(`top tiles fill the map: ${Math.abs(filled - 1) < 0.01}`);

  tiles().find(tile => label(tile) === "Valve").click();
  seen.push(`zoomed: ${text("trail")}`, `shown: ${tiles().map(label)}`);
  const foreign = document.querySelectorAll("img, b").length;
  document.dispatchEvent(new KeyboardEvent("keydown", { key: "Escape" }));
  seen.push(`escape: ${text("trail")}`);

  document.querySelector("#trail button").click();
  type("PUMP.sto");
  seen.push(`search: ${tiles().map(label).join(", ")}`);
  type("zzz");
  seen.push(`no match: ${text("map")}`, `foreign elements: ${foreign}`);

  const report = document.createElement("pre");
  report.textContent = seen.join("\n");
  document.body.replaceChildren(report);
}
