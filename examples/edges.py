"""Finds the edges of a 1080p image, one pixel in each cycle: blur, Sobel and a threshold."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from sluice import build

HEIGHT, WIDTH = 1080, 1920
BLUR = [[1, 2, 1], [2, 4, 2], [1, 2, 1]]
SOBEL = [[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]]
LUMA = [77, 150, 29]


def window(pixel: build.Channel) -> list[build.Channel]:
    """The 3x3 pixels that end in this one, from two line buffers and six registers."""
    above = pixel.delayed(WIDTH)
    taps = []
    for right in (above.delayed(WIDTH), above, pixel):
        middle = right.delayed()
        taps += [middle.delayed(), middle, right]
    return taps


def weigh(taps: list[build.Channel], weights: list[int]) -> build.Channel:
    terms = [tap.to("i32") * weight for tap, weight in zip(taps, weights, strict=True) if weight]
    return sum(terms[1:], terms[0]).buffered(2)


module = build.Module()
f = module.function("edges")
rgb = f.input("rgb", "vector<3xui8>")
gray = (weigh(list(rgb), LUMA) >> 8).to("ui8").named("gray")
taps = window((weigh(window(gray), sum(BLUR, [])) >> 4).to("ui8").named("smooth"))
across, down = weigh(taps, sum(SOBEL, [])), weigh(taps, np.transpose(SOBEL).ravel().tolist())
strength = build.minimum(abs(across) + abs(down), 255).to("ui8")
row, column = f.counters([HEIGHT, WIDTH]).index
f.output("edge", build.keep((row >= 4) & (column >= 4), strength.buffered(4).named("strength")))
design = module.design(tokens={"edge": (HEIGHT - 4) * (WIDTH - 4)})

image = np.random.default_rng(1).integers(0, 256, (HEIGHT, WIDTH, 3), dtype=np.uint8)
smooth = np.tensordot(sliding_window_view(image @ LUMA >> 8, (3, 3)), BLUR) >> 4
gradients = sliding_window_view(smooth, (3, 3))
sums = abs(np.tensordot(gradients, SOBEL)) + abs(np.tensordot(gradients, np.transpose(SOBEL)))

run = design.simulate({"rgb": image})
assert np.array_equal(run.results["edge"], np.minimum(sums, 255).ravel())
print(f"{run.cycles:,} cycles for {HEIGHT * WIDTH:,} pixels, and equal to NumPy")

sizing = design.size({"rgb": image}, keep="%strength")
print(sizing)
verification = design.with_text(sizing.circuit).verify({"rgb": image}, trials=4)
assert verification
print("verify:", verification.verdict)
