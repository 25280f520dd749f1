// The drawings: choosing one, zooming and panning.

const readable = 1.3; // pixels for each point, at which a label is as large as the page's text
const slipOfAClick = 4; // pixels

export class Drawing {
  // `opened` is told of each view that comes to the front.
  constructor(opened) {
    this.opened = opened;
    this.canvas = document.getElementById("canvas");
    this.chooser = document.getElementById("chooser");
    this.views = [...document.querySelectorAll(".view")];
    this.zoom = readable;
    if (this.views.length) this.listen();
  }

  get index() {
    return this.views.findIndex((view) => !view.hidden);
  }

  get picture() {
    return this.views[this.index]?.firstElementChild;
  }

  listen() {
    const { canvas } = this;
    const zoomIn = () => this.zoomBy(1.4);
    const actions = { "+": zoomIn, "=": zoomIn, "-": () => this.zoomBy(1 / 1.4), 0: () => this.fit() };
    for (const button of document.querySelectorAll("#tools button")) button.onclick = actions[button.value];
    canvas.addEventListener("keydown", (event) => !event.ctrlKey && !event.metaKey && actions[event.key]?.());
    const wheel = (event) => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      this.zoomBy(event.deltaY < 0 ? 1.15 : 1 / 1.15);
    };
    canvas.addEventListener("wheel", wheel, { passive: false });
    addEventListener("resize", () => this.zoomBy(1));

    // The drawing moves with the pointer, so a drag ends on the unit on which it began.
    let [last, dragged] = [null, 0];
    canvas.ondragstart = () => false;
    canvas.onpointerdown = (event) => {
      [last, dragged] = [event, 0];
    };
    canvas.onpointermove = (event) => {
      if (!last || event.buttons !== 1 || event.pointerType !== "mouse") return;
      const [x, y] = [last.clientX - event.clientX, last.clientY - event.clientY];
      [last, dragged] = [event, dragged + Math.hypot(x, y)];
      canvas.scrollBy(x, y);
    };
    const dropClick = (event) => {
      if (event.detail === 0 || dragged <= slipOfAClick) return;
      event.preventDefault();
      event.stopPropagation();
    };
    canvas.addEventListener("click", dropClick, true);
  }

  // A margin of half the canvas lets anything in the drawing come to the middle.
  draw(index, scale) {
    if (!this.views.length) return;
    this.chooser.selectedIndex = index;
    for (const [i, view] of this.views.entries()) view.hidden = i !== index;
    this.zoom = Math.min(6, Math.max(0.02, scale));
    const { width, height } = this.picture.viewBox.baseVal;
    Object.assign(this.picture.style, { width: `${width * this.zoom}px`, height: `${height * this.zoom}px` });
    this.views[index].style.padding = `${this.canvas.clientHeight / 2}px ${this.canvas.clientWidth / 2}px`;
    this.opened(this.picture);
  }

  centre(element) {
    const [box, frame] = [element, this.canvas].map((each) => each.getBoundingClientRect());
    this.canvas.scrollBy(
      box.left + box.width / 2 - frame.left - this.canvas.clientWidth / 2,
      box.top + box.height / 2 - frame.top - this.canvas.clientHeight / 2,
    );
  }

  fitting() {
    const { width, height } = this.picture.viewBox.baseVal;
    return Math.min(this.canvas.clientWidth / width, this.canvas.clientHeight / height, readable);
  }

  zoomBy(factor) {
    const [x, y, before] = [this.canvas.scrollLeft, this.canvas.scrollTop, this.zoom];
    this.draw(this.index, before * factor);
    this.canvas.scrollTo((x * this.zoom) / before, (y * this.zoom) / before);
  }

  fit() {
    this.draw(this.index, this.fitting());
    this.centre(this.picture);
  }

  // A view opens whole if it can be read so, and otherwise where its marked path is.
  open(index) {
    if (!this.views[index]) return;
    this.draw(index, readable);
    const path = this.picture.querySelector(".path") ?? this.picture.querySelector(".node.own");
    if (this.fitting() >= 0.75 * readable) this.fit();
    else this.centre(path.querySelector("polygon") ?? path);
  }

  // The element of a unit such as `u12`, or of a channel such as `c7`; best in the present view.
  find(name) {
    return [this.views[this.index], ...this.views].map((view) => view?.querySelector(`.${name}.own`)).find(Boolean);
  }

  show(element) {
    this.draw(this.views.indexOf(element.closest(".view")), Math.max(this.zoom, readable));
    this.centre(element.matches(".edge") ? element.querySelector("polygon") : element); // an arrow's head
  }
}
