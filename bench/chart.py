"""Draws the workloads' speeds as a bar chart in SVG."""

import math
from xml.sax.saxutils import escape

COLOURS = ("#1f6fb2", "#b9b9b9", "#7d7d7d", "#e0a030")
WIDTH, HEIGHT = 1480, 340
LEFT, RIGHT, TOP, BOTTOM = 44, 12, 64, 34


def label(x: float, y: float, text: str, anchor: str = "middle", size: int = 12) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" font-size="{size}">{escape(text)}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" fill="{colour}"/>'


def draw(series: list[str], groups: dict[str, list[float]]) -> str:
    """One group of bars for each workload, and in it one bar for each runtime."""
    highest = 2 * math.ceil(max(max(speeds) for speeds in groups.values()) / 2)
    floor = HEIGHT - BOTTOM
    scale = (floor - TOP) / highest
    parts = [box(0, 0, WIDTH, HEIGHT, "#ffffff"),
             label(LEFT, 22, "Speed relative to Lua 5.4 (higher is faster)", "start", 15)]
    for index, name in enumerate(series):
        x = LEFT + 130.0 * index
        parts += [box(x, 34, 12, 12, COLOURS[index]), label(x + 17, 44, name, "start")]
    for tick in range(0, highest + 1, 2):
        parts += [box(LEFT, floor - tick * scale, WIDTH - LEFT - RIGHT, 1, "#e4e4e4"),
                  label(LEFT - 8, floor - tick * scale + 4, f"{tick}×", "end")]
    pitch = (WIDTH - LEFT - RIGHT) / len(groups)
    bar = pitch / (len(series) + 1)
    for position, (name, speeds) in enumerate(groups.items()):
        parts.append(label(LEFT + pitch * (position + 0.5), floor + 20, name))
        for index, speed in enumerate(speeds):
            x = LEFT + pitch * position + bar * (index + 0.5)
            parts += [box(x, floor - speed * scale, bar - 2, speed * scale, COLOURS[index]),
                      label(x + bar / 2 - 1, floor - speed * scale - 4, f"{speed:.1f}", size=9)]
    head = (f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" '
            'font-family="sans-serif" fill="#222222">')
    return "\n".join([head, *parts, "</svg>"]) + "\n"
