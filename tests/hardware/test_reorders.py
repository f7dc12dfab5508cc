"""Reorders and attention as models have them, which random graphs are too small to."""

import math
import random
import re

import paths  # noqa: F401
from builder import Builder, Format, fold
from random_networks import Network
from simulator import Design, HardwareTest

Q4_4 = Format(8, 4)


def reordered(graph, x, shape, counts, strides, **fields):
    return graph.node("reorder", [x], shape, x.format, counts=counts, strides=strides, **fields)


def decoder():
    """A skip around a pool and both kinds of upsampling, and then a reflected border."""
    net = Network("decoder", 1, Q4_4)
    x = net.input((6, 8, 2), Q4_4)
    linear = small = net.pool("max_pool", x)
    for axis, shape in enumerate([(6, 4, 2), (6, 8, 2)]):
        linear = net.node("interpolate", [linear], shape, Q4_4, axis=axis, size=shape[axis],
                          start=-0.25, step=0.5)
    nearest = reordered(net, small, x.shape, [3, 2, 4, 2, 2], [8, 0, 2, 0, 1])
    joined = net.node("concat", [x, linear, nearest], (6, 8, 6), Q4_4)
    net.output(reordered(net, joined, (8, 10, 6), [1, 6, 1, 1, 8, 1, 6], [0, 48, 0, 0, 6, 0, 1],
                         starts=[48, 0, 192, 6, 0, 36, 0], runs=[3, 3, 1]))
    return net.request(minimize="lut", max_interval_cycles=160)


def shuffles():
    """Within a row, by wires, by copies of the ring, and one element at a time."""
    graph = Builder("shuffles")
    x = graph.input((3, 24), Q4_4, fold=fold(2, 2))
    for lanes in 24, 13, 3, 1:
        y = reordered(graph, x, x.shape, [3, 12, 2], [24, 1, 12], fold=fold(lanes, lanes))
        graph.output(y)
    return graph.request(minimize="lut")


def attention():
    """Two windows of three heads, behind a constant token."""
    graph = Builder("attention", 2)
    tokens = graph.node("concat", [graph.constant((2, 1, 3, 4), Q4_4),
                                   graph.input((2, 4, 3, 4), Q4_4)], (2, 5, 3, 4), Q4_4, axis=1)
    scores = graph.node("matmul", [tokens, tokens], (2, 5, 3, 5), Format(12, 2), fold=fold(2, 3))
    graph.output(graph.node("matmul", [scores, tokens], tokens.shape, Format(20, 2),
                            vectors="columns", fold=fold(3, 2)))
    return graph.request()


def strided_image():
    """So many rows that the schedule spreads those evenly that no window waits for."""
    net = Network("strided_image", 3, Format(4, 0))
    x = net.input((90, 150, 1), net.number)
    paths_down = [net.node("max_pool", [net.apply("relu", x)], (45, 50, 1), net.number, window=side,
                           stride=[2, 3], padding=side // 2, fold=fold(1, 1)) for side in (1, 3)]
    y = net.node("add", paths_down, (45, 50, 1), net.number)
    for _ in range(3):
        x = net.apply("relu", x)
    net.output(net.node("add", [y, net.node("max_pool", [x], y.shape, net.number, window=[2, 3])],
                        y.shape, net.number))
    return net.request(minimize="lut")


def alone(name, shape, result, counts, strides, lanes=(1, 1), interval=0, **fields):
    """Another stream may set a longer interval."""
    graph = Builder(name)
    x = graph.input(shape, Q4_4, fold=fold(lanes[0], lanes[0]))
    graph.output(reordered(graph, x, result, counts, strides, fold=fold(lanes[1], lanes[1]),
                           **fields))
    if interval:
        graph.output(graph.input((interval,), Q4_4, fold=fold(1, 1)))
    return graph.request({"sku": "ZU3EG", "budget": {"bram_36k": 0}})


def space_to_depth(height, width, channels, lanes):
    line = width * channels
    return alone(f"space_to_depth_{width}", (height, width, channels),
                 (height // 2, width // 2, 4 * channels),
                 [height // 2, width // 2, 2, 2 * channels], [2 * line, 2 * channels, line, 1],
                 (lanes, lanes))


def depth_to_space(height, width, channels, lanes):
    """To an image with that many channels, from one of that height and width."""
    pair = 2 * channels
    return alone(f"depth_to_space_{width}", (height, width, 2 * pair),
                 (2 * height, 2 * width, channels), [height, 2, width, pair],
                 [2 * pair * width, pair, 2 * pair, 1], (lanes, lanes))


def permutation(seed):
    """Three axes of pixels in any order, and each maybe flipped, in wide words. Half of them
    meet another stream."""
    rng = random.Random(seed)
    lanes = rng.choice([8, 12, 16])
    shape = [rng.randint(2, 3), rng.randint(2, 4), rng.randint(6, 14), lanes * rng.randint(1, 4)]
    axes = rng.sample(range(3), 3)
    counts = [shape[axis] for axis in axes]
    strides = [math.prod(shape[axis + 1:]) * rng.choice([1, 1, -1]) for axis in axes]
    starts = [max(0, (1 - count) * stride) for count, stride in zip(counts, strides)]
    result = (*counts, shape[3])
    graph = Builder(f"permutation_{seed}")
    x = graph.input(tuple(shape), Q4_4, fold=fold(lanes, lanes))
    y = reordered(graph, x, result, list(result), [*strides, 1], starts=[*starts, 0],
                  fold=fold(lanes, lanes))
    if rng.random() < 0.5:
        late = reordered(graph, x, result, [shape[0], math.prod(shape[1:])],
                         [-math.prod(shape[1:]), 1], fold=fold(lanes, lanes),
                         starts=[math.prod(shape) - math.prod(shape[1:]), 0])
        y = graph.node("add", [y, late], result, Q4_4)
    graph.output(y)
    return graph.request({"sku": "ZU3EG", "clock_mhz": 100, "budget": {"bram_36k": 0}})


def corner_turn(seed):
    """The last axis changes places with another, at several lanes. Any axis may be flipped."""
    rng = random.Random(seed)
    shape = [rng.randint(1, 3), rng.randint(5, 24), rng.randint(1, 4), rng.choice([6, 8, 12, 16])]
    order = rng.choice([[0, 2, 3, 1], [0, 3, 2, 1], [3, 0, 2, 1]])
    counts = [shape[axis] for axis in order]
    strides = [math.prod(shape[axis + 1:]) * rng.choice([1, 1, -1]) for axis in order]
    lanes = rng.choice([n for n in (1, 2, 3, 4, 6, 8) if shape[3] % n == 0]), rng.randint(2, 5)
    return alone(f"corner_turn_{seed}", tuple(shape), tuple(counts), counts, strides, lanes,
                 starts=[max(0, (1 - count) * stride) for count, stride in zip(counts, strides)])


def matrices(seed):
    """Transposes of cells of one or two elements, at any lanes. Rows and columns may come in parts,
    and half of the results wait for another stream. Cells are wide, so that saving them pays."""
    rng, graph, number = random.Random(seed), Builder(f"matrices_{seed}"), Format(48, 0)
    count, cell = rng.choice([1, 1, 2]), rng.choice([1, 1, 1, 2])
    (row_parts, column_parts), (row, column) = rng.choices([1, 1, 2], k=2), rng.sample(
        [12, 16, 17, 24, 31, 32, 40], 2)
    rows, columns = column_parts * column, row_parts * row
    lanes = [cell * rng.choice([1, 2, 3, 4, 4, 8]) for _ in range(2)]
    result = (count, columns * column_parts, column * cell)
    x = graph.input((count, rows * row_parts, row * cell), number)
    x = graph.node("add", [x, x], x.shape, number, fold=fold(lanes[0], lanes[0]))
    y = reordered(graph, x, result, [count, columns, rows, cell],
                  [rows * columns * cell, cell, columns * cell, 1], fold=fold(lanes[1], lanes[1]))
    if rng.random() < 0.5:
        y = graph.node("add", [y, graph.input(result, number)], result, number)
    graph.output(y)
    return graph.request({"sku": "ZU3EG", "clock_mhz": 100, "budget": {"bram_36k": 0}})


def picks(seed):
    """Any lines, pixels and channels of an image, in any order of the axes. The words are wide, so
    that more than one buffer pays."""
    rng, graph = random.Random(seed), Builder(f"picks_{seed}")
    shape = rng.randint(4, 7), rng.randint(6, 12), rng.choice([2, 3]), rng.choice([4, 6])
    loops = []
    for axis, size in enumerate(shape):
        step, some = math.prod(shape[axis + 1:]), rng.choices(range(size), k=rng.randint(2, size))
        runs = ([(size, 1, 0)], [(size, -1, size - 1)], [(size // 2, 2, 0)],
                [(1, 0, i) for i in some])
        loops.append([(count, stride * step, start * step)
                      for count, stride, start in rng.choice(runs)])
    rng.shuffle(loops)
    turns = [sum(run[0] for run in loop) for loop in loops]
    counts, strides, starts = map(list, zip(*(run for loop in loops for run in loop)))
    x = graph.input((*shape[:2], shape[2] * shape[3]), Format(60, 0))
    graph.output(reordered(graph, x, (*turns[:2], turns[2] * turns[3]), counts, strides,
                           starts=starts, runs=list(map(len, loops))))
    return graph.request()


def lookups(seed):
    """Lines and pixels in any order, some of them more than once, and maybe all of it twice."""
    rng, graph = random.Random(seed), Builder(f"lookups_{seed}")
    lanes = rng.choice([8, 16])
    shape = rng.randint(5, 12), rng.randint(4, 12), lanes * rng.randint(1, 2)
    loops = [[(rng.choice([1, 1, 2]), 0, 0)]]
    for size, step in (shape[0], shape[1] * shape[2]), (shape[1], shape[2]):
        turns = [*range(size), *rng.choices(range(size), k=rng.choice([0, 1, size]))]
        loops.append([(1, 0, i * step) for i in rng.choice([turns, rng.sample(turns, len(turns))])])
    rng.shuffle(loops)
    loops.append([(shape[2], 1, 0)])
    counts, strides, starts = map(list, zip(*(run for loop in loops for run in loop)))
    x = graph.input(shape, Format(16, 0), fold=fold(lanes, lanes))
    graph.output(reordered(graph, x, tuple(sum(run[0] for run in loop) for loop in loops), counts,
                           strides, starts=starts, runs=list(map(len, loops)),
                           fold=fold(lanes, lanes)))
    return graph.request({"sku": "ZU3EG", "clock_mhz": 100, "budget": {"bram_36k": 0}})


def slow_producer(name, is_pooled):
    """A reflected line above and below, between a layer at three cycles a pixel and one at one."""
    net = Network(name, 1, Q4_4)
    x = net.node("relu", [net.input((30, 20, 3), Q4_4)], (30, 20, 3), Q4_4, fold=fold(1, 1))
    y = reordered(net, x, (32, 20, 3), [1, 30, 1, 60], [0, 60, 0, 1], starts=[60, 0, 28 * 60, 0],
                  runs=[3, 1], fold=fold(3, 3))
    if is_pooled:
        y = net.node("reduce", [net.node("reshape", [y], (1, 1920), Q4_4)], (1,), Q4_4, mode="max",
                     fold=fold(3, 1))
    net.output(y)
    return net.request()


def has(design, parameter):
    return bool(re.search(rf"\.{parameter}\([1-9]",
                          (design.folder / f"{design.top}.sv").read_text()))


def kept_elements(design):
    """In the memories of the emitted reorder buffers, with every copy."""
    total, text = 0, (design.folder / f"{design.top}.sv").read_text()
    for instance in re.findall(r"\n  \w+_reorder #\(.*?;", text, re.DOTALL):
        given = {name: int(value)
                 for name, value in re.findall(r"\.(\w+)\((?:1'b)?(\d+)\)", instance)}
        copies = 1 if given["WIRED"] or given["BANKS"] else given["TAP_LANES"]
        total += copies * given["DEPTH"] * given["LANES"]
    return total


def depths(design):
    return [buffer["depth"] for buffer in design.report["buffers"]
            if buffer["kind"] == "reorder_buffer"]


class Reorders(HardwareTest):
    def test_each_is_exact(self):
        self.assert_exact(*(Design(request()) for request in (decoder, shuffles, attention)))

    def test_a_transpose_holds_one_matrix(self):
        designs = [Design(alone(*case)) for case in [
            ("pixels", (7, 9, 4), (9, 7, 4), [9, 7, 4], [4, 36, 1], (4, 4)),
            ("runs", (2, 7, 6, 6), (2, 6, 7, 6), [2, 6, 7, 6], [252, 6, 36, 1], (2, 2)),
            ("last_axis", (22, 6), (6, 22), [6, 22], [1, 6], (1, 1), 160),
            ("long_rows", (6, 22), (22, 6), [22, 6], [1, 22], (1, 1), 144)]]
        self.assert_exact(*designs)
        self.assertEqual(list(map(depths, designs)), [[7 * 9], [7 * 6 * 3], [22 * 6], [22 * 6]])

    def test_a_flip_holds_one_block(self):
        """With no cycle to spare, it holds one run more."""
        designs = [Design(request) for request in (
            alone("sides", (3, 40, 1), (3, 40, 1), [3, 40], [40, -1], starts=[0, 39]),
            alone("pixels", (2, 30, 6), (2, 30, 6), [2, 30, 6], [180, -6, 1], (2, 2),
                  starts=[0, 174, 0]),
            alone("lines", (9, 7, 2), (9, 7, 2), [9, 14], [-14, 1], (2, 2), starts=[112, 0]),
            alone("cropped", (4, 50, 1), (3, 50, 1), [3, 50], [50, -1], starts=[50, 49]))]
        self.assert_exact(*designs)
        self.assertEqual(list(map(depths, designs)), [[40 + 1], [(30 + 1) * 3], [9 * 7], [50 + 1]])

    def test_blocks_to_channels_and_back_hold_one_line(self):
        """Into channels, a line less its first block must wait for the first pixel of the next.
        Back, every second line of the result must. Each may hold two rows of x more."""
        designs = [Design(request) for request in (
            space_to_depth(4, 60, 16, 16), space_to_depth(4, 20, 48, 8),
            depth_to_space(3, 28, 16, 16), depth_to_space(2, 11, 32, 8))]
        self.assert_exact(*designs)
        for design, least, row in zip(designs, [59, 19 * 6, 2 * 28, 2 * 11 * 4], [1, 6, 4, 16]):
            self.assertIn(depths(design)[0], range(least, least + 2 * row + 1))

    def test_scattered_elements_are_kept_once(self):
        """PixelShuffle must keep every second line of its result, PixelUnshuffle a line of x, and a
        flip or a transpose all that it reads. Where the pointers would cost more than they save, a
        transpose of the last axis takes two matrices."""
        line = 64 * 64
        cases = [
            (line // 2, 1.2, "shuffle", (2, 64, 64), (4, 128, 16), [2, 2, 64, 2, 16],
             [line, 2, 64, 1, 4], (16, 16), {}),
            (line, 1.2, "unshuffle", (4, 128, 32), (2, 64, 128), [2, 64, 32, 2, 2],
             [2 * line, 64, 1, line, 32], (32, 32), {}),
            (16 * 8 * 16, 1.2, "some", (16, 16, 32), (16, 8, 16), [16, 8, 16], [-512, 64, 1],
             (16, 16), {"starts": [15 * 512, 0, 0]}),
            (128 * 96, 1.2, "large", (128, 96), (96, 128), [96, 128], [1, 96], (4, 4), {}),
            (24 * 32 * 32, 1.2, "reversed", (24, 32, 32), (32, 32, 24), [32, 32, 24],
             [1, 32, 32 * 32], (4, 4), {}),
            (64 * 32, 2.2, "corner", (64, 32), (32, 64), [32, 64], [1, 32], (8, 8), {})]
        designs = [Design(alone(*case, **more), frame_count=6) for _, _, *case, more in cases]
        self.assert_exact(*designs)
        for design, (least, most, *_) in zip(designs, cases):
            with self.subTest(design.top):
                self.assertGreater(kept_elements(design), 0.95 * least)
                self.assertLess(kept_elements(design), most * least)

    def test_pages_in_any_order(self):
        designs = [Design(permutation(seed)) for seed in range(12)]
        self.assert_exact(*designs)
        self.assertGreaterEqual(sum(has(design, "PAGE") for design in designs), 4)

    def test_a_page_is_free_after_its_last_reading(self):
        """The lines leave last first, and two of them twice, so all 12 must be there at once."""
        order = [*range(11, -1, -1), 5, 0]
        flip = Design(alone("again", (12, 16, 16), (14, 16, 16), [1] * 14 + [256], [0] * 14 + [1],
                            (16, 16), starts=[256 * line for line in order] + [0], runs=[14, 1]))
        designs = [Design(lookups(seed)) for seed in range(15)]
        self.assert_exact(flip, *designs)
        self.assertIn(depths(flip)[0], range(12 * 16, 14 * 16 + 1))
        self.assertGreaterEqual(sum(has(design, "TURNS") for design in designs), 5)

    def test_taps_from_skewed_banks(self):
        designs = [Design(corner_turn(seed)) for seed in range(16)]
        self.assert_exact(*designs)
        self.assertGreaterEqual(sum(has(design, "BANKS") for design in designs), 8)

    def test_corner_turns_in_place(self):
        designs = [Design(matrices(seed), frame_count=7) for seed in range(16)]
        self.assert_exact(*designs)
        self.assertGreaterEqual(sum(has(design, "PADDED_ROWS") for design in designs), 8)

    def test_several_buffers_in_any_order(self):
        designs = [Design(picks(seed), frame_count=6) for seed in range(16)]
        self.assert_exact(*designs)
        counts = [len(depths(design)) for design in designs]
        self.assertGreaterEqual(sum(count > 1 for count in counts), 4, counts)

    def test_a_ring_has_any_depth(self):
        """Where it flips a part of each line, it holds that which leaves, and all that comes."""
        flip, *others = designs = [Design(request) for request in (
            alone("flip", (3, 41, 1), (3, 40, 1), [3, 40], [41, -1], starts=[0, 39]),
            alone("copies", (45, 4), (4, 45), [4, 45], [1, 4], (4, 3)),
            alone("skips", (4, 150, 2), (4, 70, 2), [4, 70, 2], [300, -2, 1], (2, 1),
                  starts=[0, 160, 0]),
            alone("no_time", (23, 6), (6, 23), [6, 23], [1, 6]))]
        self.assert_exact(*designs)
        self.assertIn(depths(flip)[0], range(2 * 40, 2 * 41 + 4))
        for design in others:
            self.assertTrue(any(depth & depth - 1 for depth in depths(design)), depths(design))

    def test_a_fifo_has_any_depth(self):
        """The second part of a concatenation waits whole for the first."""
        graph = Builder("twice")
        x = graph.input((150, 8), Q4_4, fold=fold(8, 8))
        y = graph.node("relu", [x], x.shape, Q4_4, fold=fold(8, 8))
        graph.output(graph.node("concat", [x, y], (300, 8), Q4_4, axis=0, fold=fold(8, 8)))
        design = Design(graph.request({"sku": "ZU3EG", "budget": {"bram_36k": 0}}))
        self.assert_exact(design)
        self.assertIn(max(buffer["depth"] for buffer in design.report["buffers"]), range(148, 154))

    def test_a_slow_producer_leaves_no_rows_waiting(self):
        """The first two lines must be there at once, whatever reads the result."""
        designs = [Design(slow_producer("plain", False)), Design(slow_producer("pooled", True))]
        self.assert_exact(*designs)
        for design in designs:
            self.assertIn(depths(design)[0], range(2 * 20, 64 + 1))

    def test_a_large_image_keeps_its_exact_cycles(self):
        self.assert_exact(Design(strided_image(), frame_count=5))
