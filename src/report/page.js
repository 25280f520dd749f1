"use strict";
const [main, source] = ["main", "aside"].map((name) => document.querySelector(name));
const [canvas, chooser, message] = ["canvas", "chooser", "status"].map((id) => document.getElementById(id));
const views = [...document.querySelectorAll(".view")];
const folds = [...document.querySelectorAll("details")];
const legend = message.textContent;
const readable = 1.3; // pixels for each point, at which a label is as large as the page's text
let zoom = readable;

const picture = () => views[chooser.selectedIndex]?.firstElementChild;

// A margin of half the canvas lets anything in the drawing come to the middle.
function draw(index, scale) {
  if (!views.length) return;
  chooser.selectedIndex = index;
  views.forEach((view, i) => (view.hidden = i !== index));
  zoom = Math.min(6, Math.max(0.02, scale));
  const { width, height } = picture().viewBox.baseVal;
  Object.assign(picture().style, { width: `${width * zoom}px`, height: `${height * zoom}px` });
  views[index].style.padding = `${canvas.clientHeight / 2}px ${canvas.clientWidth / 2}px`;
}

function centre(element) {
  const [box, frame] = [element, canvas].map((each) => each.getBoundingClientRect());
  canvas.scrollBy(
    box.left + box.width / 2 - frame.left - canvas.clientWidth / 2,
    box.top + box.height / 2 - frame.top - canvas.clientHeight / 2,
  );
}

function fitting() {
  const { width, height } = picture().viewBox.baseVal;
  return Math.min(canvas.clientWidth / width, canvas.clientHeight / height, readable);
}

function zoomBy(factor) {
  const [x, y, before] = [canvas.scrollLeft, canvas.scrollTop, zoom];
  draw(chooser.selectedIndex, zoom * factor);
  canvas.scrollTo((x * zoom) / before, (y * zoom) / before);
}

function fit() {
  draw(chooser.selectedIndex, fitting());
  centre(picture());
}

// A view opens whole if it can be read so, and otherwise where its marked path is.
function openView(index) {
  draw(index, readable);
  const path = picture().querySelector(".path") ?? picture().querySelector(".node.own");
  if (fitting() >= 0.75 * readable) fit();
  else centre(path.querySelector("polygon") ?? path);
}

// The address names a view, a unit or a channel, and a line: #v2-L7, #u12-L7, #c30-L7 or #L7.
function mark(moves) {
  const [, kind, number, line] = /^#(?:([vuc])(\d+)-)?L(\d+)$/.exec(location.hash) ?? [];
  document.querySelectorAll(".picked").forEach((element) => element.classList.remove("picked"));
  message.textContent = legend;
  const row = document.getElementById(`L${line}`);
  row?.classList.add("picked");
  if (row && moves) source.scrollTo(0, row.offsetTop - (source.clientHeight - row.offsetHeight) / 2);
  if (kind === "v" && moves && views[number]) openView(Number(number));
  if (kind !== "u" && kind !== "c") return;

  const home = [views[chooser.selectedIndex], ...views].find((view) => view?.querySelector(`.${kind}${number}.own`));
  if (!home) {
    message.textContent = "That is in none of the drawings.";
    return;
  }
  const element = home.querySelector(`.${kind}${number}`);
  element.classList.add("picked");
  if (!moves) return;
  draw(views.indexOf(home), Math.max(zoom, readable));
  centre(kind === "c" ? element.querySelector("polygon") : element); // the head of a long arrow
}

const panes = [main, source, canvas];
function remember() {
  const scrolled = panes.map((pane) => [pane.scrollLeft, pane.scrollTop]);
  const place = { hash: location.hash, view: chooser.selectedIndex, zoom, scrolled, open: folds.map((fold) => fold.open) };
  history.replaceState(place, "");
}

function arrive(place) {
  if (place?.hash !== location.hash) {
    if (views.length) openView(0);
    mark(true);
    return;
  }
  folds.forEach((fold, i) => (fold.open = place.open[i]));
  draw(place.view, place.zoom);
  mark(false);
  panes.forEach((pane, i) => pane.scrollTo(...place.scrolled[i]));
}

let pending;
for (const event of ["scroll", "toggle", "click", "change", "keyup"])
  addEventListener(event, () => (clearTimeout(pending), (pending = setTimeout(remember, 100))), true);
addEventListener("beforeunload", remember);
addEventListener("hashchange", () => mark(true));
addEventListener("resize", () => zoomBy(1));
main.addEventListener("click", (event) => event.target.closest("a")?.hash === location.hash && mark(true));

if (views.length) {
  const actions = { "+": () => zoomBy(1.4), "=": () => zoomBy(1.4), "-": () => zoomBy(1 / 1.4), 0: fit };
  for (const button of document.querySelectorAll("#tools button")) button.onclick = actions[button.value];
  chooser.onchange = () => openView(chooser.selectedIndex);
  canvas.onkeydown = (event) => !event.ctrlKey && !event.metaKey && actions[event.key]?.();
  canvas.ondragstart = () => false;
  canvas.onpointermove = (event) =>
    event.buttons === 1 && event.pointerType === "mouse" && canvas.scrollBy(-event.movementX, -event.movementY);
  const wheel = (event) => event.ctrlKey && (event.preventDefault(), zoomBy(event.deltaY < 0 ? 1.15 : 1 / 1.15));
  canvas.addEventListener("wheel", wheel, { passive: false });
}
arrive(history.state);
