// Draws each <figure> from the JSON in it, which Chart.java writes. uPlot gives the axes and the zoom.
'use strict';
const REACH_PIXELS = 12;
const tip = document.getElementById('tip');
const colour = name => getComputedStyle(document.documentElement).getPropertyValue('--' + name).trim();
const brief = (value, digits) => value.toLocaleString('en-US', {maximumSignificantDigits: digits});

function format(unit, value, digits) {
  if (unit === 'NANOS') {
    const power = Math.max(0, Math.min(3, Math.floor(Math.log10(Math.abs(value)) / 3)));
    return brief(value / 1000 ** power, digits) + ' ' + ['ns', 'µs', 'ms', 's'][power];
  }
  return unit === 'FRACTION' ? brief(100 * value, digits) + '%' : brief(value, Math.max(digits, 12));
}

function ticks(axis, min, max) {
  const round = [];
  const logarithmic = axis.log && max / min > 10;
  const rough = (max - min) / 7;
  for (let power = -9; power < 19; power++) {
    round.push(...(logarithmic && max / min > 1000 ? [1] : [1, 2, 5]).map(digit => digit * 10 ** power));
  }
  if (logarithmic) {
    return round.filter(value => value >= min && value <= max);
  }
  const step = round.find(value => value >= Math.max(rough, axis.unit === 'COUNT' ? 1 : 0));
  const first = Math.ceil(min / step);
  return Array.from({length: Math.floor(max / step) - first + 1}, (_, i) => (first + i) * step);
}

// A mark is [left, right, low, high, text], and on a line its value too. A logarithmic axis shows zero at its lower end.
function extent(chart, axis, from) {
  let min = Infinity;
  let max = -Infinity;
  for (const series of chart.series) {
    for (const value of series.marks.flatMap(mark => mark.slice(from, from + 2))) {
      if (value !== null && (value > 0 || !axis.log)) {
        min = Math.min(min, value);
        max = Math.max(max, value);
      }
    }
  }
  if (min > max) {
    return [1, 10];
  }
  const margin = axis.log ? Math.max(1.1, (max / min) ** 0.05) : 0.02 * (max - min || 1);
  return axis.log ? [min / margin, max * margin] : [min - margin, max + margin];
}

// A mark's box, in the canvas's pixels or the plot's. A null edge lies beyond the plot.
function box(plot, mark, onCanvas) {
  const at = (value, scale, edge) => {
    const {min, max, distr} = plot.scales[scale];
    const shown = value === null ? (edge ? max : min) : distr === 3 && value <= 0 ? min : value;
    return plot.valToPos(shown, scale, onCanvas);
  };
  return {left: at(mark[0], 'x', 0), right: at(mark[1], 'x', 1), bottom: at(mark[2], 'y', 0), top: at(mark[3], 'y', 1)};
}

function draw(plot, series) {
  const {ctx, bbox} = plot;
  ctx.save();
  ctx.beginPath();
  ctx.rect(bbox.left, bbox.top, bbox.width, bbox.height);
  ctx.clip();
  ctx.fillStyle = ctx.strokeStyle = colour('c' + series.colour);
  ctx.lineWidth = devicePixelRatio;
  ctx.setLineDash(series.shape === 'RULE' ? [6, 6] : []);
  ctx.beginPath();
  for (const mark of series.marks) {
    const {left, right, top, bottom} = box(plot, mark, true);
    if (series.shape === 'BOXES') {
      ctx.rect(left, top, Math.max(right - left, 1), Math.max(bottom - top, 1));
    } else if (series.shape === 'DOTS') {
      ctx.moveTo(left, top);
      ctx.arc(left, top, 2.5 * devicePixelRatio, 0, 2 * Math.PI);
    } else {
      ctx.moveTo(left, bottom);
      ctx.lineTo(right, top);
    }
  }
  if (series.shape === 'LINE') {
    series.marks.forEach(([x, , , , , value], index) =>
        ctx[index ? 'lineTo' : 'moveTo'](plot.valToPos(x, 'x', true), plot.valToPos(value, 'y', true)));
  }
  ctx[series.shape === 'BOXES' || series.shape === 'DOTS' ? 'fill' : 'stroke']();
  ctx.restore();
}

function describe(chart, series, [left, right, low, high, text]) {
  const span = (axis, from, to) => axis.label + ' ' + [...new Set([from, to])].filter(value => value !== null)
      .map(value => format(axis.unit, value, 4)).join(' to ');
  return [span(chart.x, left, right) + ', ' + span(chart.y, low, high), text || series.label].join('\n');
}

function hover(plot, chart, event) {
  const area = plot.over.getBoundingClientRect();
  const [x, y] = [event.clientX - area.left, event.clientY - area.top];
  let nearest = {distance: REACH_PIXELS};
  for (const series of chart.series.filter(each => !each.hidden && each.shape !== 'RULE')) {
    // A dot wins over the box that it lies in.
    const handicap = series.shape === 'DOTS' ? 0 : REACH_PIXELS / 2;
    for (const mark of series.marks) {
      const {left, right, top, bottom} = box(plot, mark, false);
      const distance = handicap + Math.hypot(Math.max(left - x, 0, x - right), Math.max(top - y, 0, y - bottom));
      if (distance < nearest.distance) {
        nearest = {distance, series, mark};
      }
    }
  }
  tip.hidden = !nearest.mark;
  if (nearest.mark) {
    tip.textContent = describe(chart, nearest.series, nearest.mark);
    tip.style.left = Math.max(0, Math.min(event.clientX + 14, innerWidth - 440)) + 'px';
    tip.style.top = Math.min(event.clientY + 14, innerHeight - tip.offsetHeight) + 'px';
  }
}

function legend(chart, plot) {
  const caption = document.createElement('figcaption');
  for (const series of chart.series.filter(each => each.label)) {
    const toggle = Object.assign(document.createElement('input'), {type: 'checkbox', checked: true});
    toggle.style.accentColor = `var(--c${series.colour})`;
    toggle.onchange = () => {
      series.hidden = !toggle.checked;
      plot.redraw(false);
    };
    caption.appendChild(document.createElement('label')).append(toggle, series.label);
  }
  caption.appendChild(document.createElement('small')).append('Drag to zoom, double-click to go back');
  return caption;
}

function show(figure) {
  const chart = JSON.parse(figure.querySelector('script').textContent);
  const whole = {x: extent(chart, chart.x, 0), y: extent(chart, chart.y, 2)};
  const scale = (axis, range) => ({time: false, distr: axis.log ? 3 : 1, range});
  const axis = (spec, size) => ({
    label: spec.label, labelFont: '13px system-ui', size, stroke: () => colour('faint'),
    grid: {stroke: () => colour('grid'), width: 1}, ticks: {show: false},
    splits: (_, __, min, max) => ticks(spec, min, max), filter: (_, splits) => splits,
    values: (_, splits) => splits.map(value => format(spec.unit, value, 9)),
  });
  const size = () => ({width: figure.clientWidth, height: chart.height});
  const plot = new uPlot({
    ...size(), legend: {show: false}, padding: [8, 30, 0, 0],
    cursor: {x: false, y: false, points: {show: false}, drag: {x: true, y: true, uni: 30, dist: 4}},
    scales: {x: scale(chart.x, (_, min, max) => [min, max]), y: scale(chart.y, () => whole.y)},
    axes: [axis(chart.x, 28), axis(chart.y, 76)],
    series: [{}, {paths: () => null, points: {show: false}}],
    hooks: {draw: [self => chart.series.filter(each => !each.hidden).forEach(each => draw(self, each))]},
  }, [whole.x, whole.y], figure);
  figure.plot = plot;
  figure.append(legend(chart, plot));
  plot.over.addEventListener('mousemove', event => hover(plot, chart, event));
  plot.over.addEventListener('mouseleave', () => tip.hidden = true);
  addEventListener('resize', () => plot.setSize(size()));
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => plot.redraw(false, true));
}

document.querySelectorAll('figure').forEach(show);
