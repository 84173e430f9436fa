# Draws the README's chart from the first table of docs/performance.md that has a column "Weft, ms":
#
#   awk -f bench/chart.awk docs/performance.md >docs/images/speed.svg

function cell(title, text) {
    text = $column[title]
    gsub(/^[ `]+|[ `]+$/, "", text)
    return text
}

function bar(y, ms, class, label, width) {
    width = ms * scale
    printf "<rect class='%s' x='%d' y='%d' width='%.1f' height='13' rx='2'/>\n", class, left, y, width
    printf "<text x='%.1f' y='%d'>%s</text>\n", left + width + 6, y + 11, label
}

BEGIN { FS = "|" }

!rows && /\| Weft, ms \|/ {
    for (i = 2; i < NF; i++)
        column[substr($i, 2, length($i) - 2)] = i
    is_reading = 1
}

is_reading && /^\| `/ {
    name[++rows] = cell("System")
    weft[rows] = cell("Weft, ms")
    peer[rows] = cell("Peer, ms")
    longest = peer[rows] + 0 > longest ? peer[rows] + 0 : longest
}

!/^\|/ { is_reading = 0 }

END {
    left = 130
    scale = 400 / longest
    printf "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 660 %d' width='660'>\n", 44 + 38 * rows
    print "<style>text { font: 12px sans-serif; fill: #1f2328 } .weft { fill: #0969da } .peer { fill: #afb8c1 }</style>"
    print "<rect width='100%' height='100%' fill='#fff'/>"
    print "<text x='10' y='20' font-weight='bold'>Set-up and solve to 1e-8 on an NVIDIA H100, in ms: " \
          "Weft with no options, and the fastest peer</text>"
    for (i = 1; i <= rows; i++) {
        printf "<text x='%d' y='%d' text-anchor='end'>%s</text>\n", left - 8, 38 * i + 18, name[i]
        bar(38 * i, weft[i], "weft", weft[i] " (Weft)")
        bar(38 * i + 15, peer[i], "peer", peer[i])
    }
    print "</svg>"
}
