"""Draws the net benchmark's CPU figures as an SVG bar chart, each workload on a scale of its own."""

from html import escape

WIDTH, LEFT, LONGEST, ROW = 720, 170, 460, 22


def write_chart(path, results):
    parts, y = [], 44
    for name, run in results.items():
        bars = [("Floor", run["floor_ms"], "#9aa4b2"), ("Tickflock", run["cpu_ms"], "#1f8f6b")]
        if "release" in run:
            bars.append(("First release", run["release"]["cpu_ms"], "#7fb8a4"))
        if "peer" in run:
            bars.append((run["peer"]["peer"].title(), run["peer"]["cpuMsPerTick"], "#d9822b"))
        parts.append(f'<text x="16" y="{y + 14}" font-weight="bold">{name}</text>')
        for label, value, colour in bars:
            length = LONGEST * value / max(bar[1] for bar in bars)
            parts.append(f'<text x="{LEFT - 8}" y="{y + 14}" text-anchor="end">{escape(label)}</text>')
            parts.append(f'<rect x="{LEFT}" y="{y}" width="{length:.1f}" height="18" rx="2" fill="{colour}"/>')
            parts.append(f'<text x="{LEFT + length + 6:.1f}" y="{y + 14}">{value:.2f} ms</text>')
            y += ROW
        y += 14
    path.write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y}"'
        ' font-family="sans-serif" font-size="13">\n'
        f'<rect width="{WIDTH}" height="{y}" fill="#fff"/>\n'
        '<text x="16" y="26" font-size="15">Server CPU for each tick; each workload has its own scale</text>\n'
        + "\n".join(parts)
        + "\n</svg>\n"
    )
