// Reads the cycles that recording.cpp has packed.

const bytesOf = (base64) => Uint8Array.from(atob(base64), (c) => c.charCodeAt(0));

// Gives a function from a position to its number, as a BigInt.
function unpack(bits, base64) {
  const view = new DataView(bytesOf(base64).buffer);
  if (bits === 0) return () => 0n;
  if (bits === 64) return (i) => view.getBigUint64(8 * i, true);
  if (bits >= 8) return (i) => BigInt(view[`getUint${bits}`]((bits / 8) * i, true));
  return (i) => BigInt((view.getUint8((i * bits) >> 3) >> ((i * bits) & 7)) & ((1 << bits) - 1));
}

function once(make) {
  let made;
  return () => (made ??= make());
}

function spellFloat(kind, bits) {
  const raw = new BigUint64Array([bits]).buffer;
  const value = new (kind === "f32" ? Float32Array : Float64Array)(raw)[0];
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "nan" : value > 0 ? "inf" : "-inf";
  if (Object.is(value, -0)) return "-0";
  for (let digits = 1; kind === "f32"; ++digits) {
    const shortest = Number(value.toPrecision(digits));
    if (Math.fround(shortest) === value) return String(shortest);
  }
  return String(value);
}

export class Recording {
  constructor(data) {
    Object.assign(this, { first: data.first, last: data.first + data.cycles - 1, start: data.start });
    this.texts = data.texts;
    this.pools = new Map(
      Object.entries(data.pools).map(([bits, text]) => [+bits, once(() => unpack(+bits, text))]),
    );
    this.units = data.units.map(([name, line]) => ({ name, line, insides: [], channels: [] }));
    this.channels = data.channels.map(([name, from, to, ready, track], number) => {
      for (const unit of new Set([from, to])) this.units[unit].channels.push(number);
      return { name, from, to, ready: once(() => unpack(...ready)), track: this.track(track) };
    });
    for (const [unit, label, isRegister, track] of data.insides)
      this.units[unit].insides.push({ label, isRegister, track: this.track(track) });
  }

  has(cycle) {
    return cycle >= this.first && cycle <= this.last;
  }

  spell(kind, bits) {
    if (kind === "text") return this.texts[Number(bits)];
    if (kind === "none") return "";
    if (kind[0] === "f") return spellFloat(kind, bits);
    return String(kind[0] === "i" ? BigInt.asIntN(Number(kind.slice(1)), bits) : bits);
  }

  // Gives a function from a cycle to its list, as the length and the first `most` texts.
  track([kind, bits, pieces, sizes, added]) {
    const opened = once(() => {
      const [sizeAt, addedAt] = [unpack(...sizes), unpack(...added)];
      const places = [];
      for (let i = 0; i < pieces.length; i += 2)
        for (let place = pieces[i]; place < pieces[i + 1]; ++place) places.push(place);
      const ends = new Uint32Array(this.last - this.first + 1);
      for (let i = 0; i < ends.length; ++i) ends[i] = i ? ends[i - 1] + Number(addedAt(i)) : Number(sizeAt(0));
      return { sizeAt, places, ends, pool: this.pools.get(bits)() };
    });
    return (cycle, most = 1) => {
      const { sizeAt, places, ends, pool } = opened();
      const size = Number(sizeAt(cycle - this.first));
      const start = ends[cycle - this.first] - size;
      const shown = places.slice(start, start + Math.min(size, most));
      return { size, texts: shown.map((place) => this.spell(kind, pool(place))) };
    };
  }

  channelAt(number, cycle) {
    const { ready, track } = this.channels[number];
    const { size, texts } = track(cycle);
    const state = ["idle", "accept", "stall", "transfer"][2 * size + Number(ready()(cycle - this.first))];
    return { state, value: texts[0] ?? "" };
  }
}
