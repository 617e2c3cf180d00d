// Finds room for labels: none on another, and no leader through one. Only geometry, in pixels, and the same answer to
// the same question. Costs are in ems of leader.
(() => {
  const { clamp, sum } = dimlens.basics;
  const BESIDE = 0.45; // ems from its point, for a label without a leader
  const CLEAR = 0.66; // and from other points: more, by the margin that its box has at the sides
  const LEADERS = { near: [1.4, 2.5], far: [1.4, 2.5, 4, 6], anywhere: [1.4, 2.5] };
  const DIRECTIONS = 12;
  const [LONGEST, COLUMN] = [15, 1.5]; // ems: of a leader to anywhere, and between the columns that it may end in
  const STEEPEST = 2.4; // slope of a leader to a label's side
  const COST = { shading: 0.7, turn: 0.15, passing: 0.3, misleading: 6, shaft: 3, hiding: 0.5, unnamedPoint: 4, crossing: 4, covering: 40, cutting: 80 };
  const MOST_HIDDEN = 5; // points under a column's label, beyond which it is no worse
  const CROWD = 3; // a `shy` label is rather left out than written on so many points, and an arrow's on so many arrows
  const SHOVES = 15; // for each label, at most

  const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  const within = (box, frame) => box.left >= frame.left && box.right <= frame.right && box.top >= frame.top && box.bottom <= frame.bottom;
  const isNear = (box, point, reach) => point[0] > box.left - reach && point[0] < box.right + reach && point[1] > box.top - reach && point[1] < box.bottom + reach;
  const distance = (a, b) => Math.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2);
  const centredOn = ([x, y], { width, height }) => ({ left: x - width / 2, right: x + width / 2, top: y - height / 2, bottom: y + height / 2 });

  // A line has a box too, which settles most questions. `side` is a point's distance from it, times its length.
  const line = (from, to) => ({ from, to, length: distance(from, to), left: Math.min(from[0], to[0]), right: Math.max(from[0], to[0]), top: Math.min(from[1], to[1]), bottom: Math.max(from[1], to[1]) });
  const side = ({ from, to }, x, y) => (to[0] - from[0]) * (y - from[1]) - (to[1] - from[1]) * (x - from[0]);
  const parts = (a, b) => side(a, b.from[0], b.from[1]) * side(a, b.to[0], b.to[1]) < 0;
  const cross = (a, b) => a && b && overlap(a, b) && parts(a, b) && parts(b, a);
  const cuts = (a, box) => a && overlap(a, box) && (side(a, box.left, box.top) * side(a, box.right, box.bottom) < 0 || side(a, box.left, box.bottom) * side(a, box.right, box.top) < 0);
  const clash = (a, b) => overlap(a, b) || cuts(a.leader, b) || cuts(b.leader, a);

  function isBesideOthers(box, own, points, reach) {
    for (const point of points) if (isNear(box, point, reach) && distance(point, own) > 1) return true;
    return false;
  }

  // The label's box off its `end` in the direction `way`, and what that costs whatever the other labels do. Null if it will not do.
  function boxAt(label, end, way, { frame, size, marks, columns, ends, shafts, points, origin }) {
    const { pixel, width, height } = label;
    const left = end[0] + ((clamp(2 * way[0], -1, 1) - 1) * width) / 2;
    const top = end[1] + ((clamp(2 * way[1], -1, 1) - 1) * height) / 2;
    const length = distance(pixel, end);
    const box = { left, right: left + width, top, bottom: top + height, leader: null, cost: length / size };
    if (!within(box, frame)) return null;
    // A label over or beside other points would seem to be theirs.
    if (!label.centred && isBesideOthers(box, pixel, marks, (label.outward ? 0.28 : CLEAR) * size)) {
      if (!label.needed) return null;
      box.cost += COST.covering;
    }
    // Across the origin, an arrow's name would give its column the wrong sign.
    const isBehind = ([x, y]) => (pixel[0] - origin[0]) * (x - origin[0]) + (pixel[1] - origin[1]) * (y - origin[1]) < 0;
    if (label.outward && (isBehind(end) || isBehind([left + width / 2, top + height / 2]))) {
      if (!label.needed) return null;
      box.cost += 2 * COST.covering;
    }
    const arrows = shafts.filter((shaft) => cuts(shaft, box)).length;
    if (label.shy && (arrows || points.filter((point) => isNear(box, point, 0)).length >= CROWD)) return null;
    if (label.outward && !label.needed && arrows >= CROWD) return null;
    box.cost += (label.centred ? COST.passing : COST.shaft) * arrows; // a group's name must stay with its points
    if (label.row && isBesideOthers(box, pixel, points, CLEAR * size)) box.cost += COST.unnamedPoint * (length < size ? 2 : 1); // there only a leader says whose it is
    // Close to a crowd, it would bar the way of the others' leaders: by the angle that it takes up.
    const [dx, dy] = [left + width / 2 - pixel[0], top + height / 2 - pixel[1]];
    if (label.neighbours) box.cost += (COST.shading * label.neighbours * (Math.abs(dy) * width + Math.abs(dx) * height)) / (dx * dx + dy * dy);
    if (!label.row && !label.centred) box.cost += COST.hiding * Math.min(MOST_HIDDEN, points.filter((point) => isNear(box, point, 0.2 * size)).length);
    if (label.beside) box.cost += COST.misleading * Math.min(MOST_HIDDEN, points.filter((point) => isNear(box, point, 0.3 * size)).length); // each of a few counts
    if (label.centred && isBesideOthers(box, pixel, columns, size)) box.cost += COST.misleading; // whose own name needs the room
    if (label.centred && ends.some((point) => isNear(box, point, 0.4 * size))) box.cost += COST.misleading; // an arrowhead or a new row
    if (label.centred) box.cost += Math.hypot(dx, dy) / size; // its middle says which points it names
    if (length < (label.centred ? 3 : 1) * size) return box;
    // So would a leader that runs over one, the more so the further that lies from its own.
    const leader = (box.leader = line(pixel, end));
    for (const mark of marks) {
      const passes = isNear(leader, mark, 0.4 * size) && Math.abs(side(leader, mark[0], mark[1])) < 0.4 * size * length;
      if (passes) box.cost += distance(mark, pixel) > 2.5 * size ? COST.misleading : COST.passing;
    }
    return box;
  }

  // Steep leaders to the sides of stacked labels would run together.
  function boxBeyond(label, end, room) {
    const [dx, dy] = [end[0] - label.pixel[0], end[1] - label.pixel[1]];
    return boxAt(label, end, Math.abs(dy) > STEEPEST * Math.abs(dx) ? [0, dy] : [dx, 0], room);
  }

  // Long leaders end on a grid that all labels share, so that those of a crowd stack up in columns.
  function* onGrid(label, room) {
    const { frame, size } = room;
    for (let x = frame.left; x < frame.right; x += COLUMN * size) {
      for (let y = frame.top + label.height / 2; y < frame.bottom; y += label.height + 0.01) {
        const ems = distance(label.pixel, [x, y]) / size;
        if (ems > 1.4 && ems < LONGEST) yield boxBeyond(label, [x, y], room);
      }
    }
  }

  // An arrow's label would rather go on the way it points, and any other to the right.
  function* around(label, room) {
    const [x, y] = label.pixel;
    const heading = label.outward ? Math.atan2(y - room.origin[1], x - room.origin[0]) : 0;
    if (label.centred && !label.beside) yield boxAt(label, label.pixel, [0, 0], room);
    for (const ems of [BESIDE, ...LEADERS[label.reach]]) {
      for (let step = 0; step < DIRECTIONS; step++) {
        const turn = (2 * step) / DIRECTIONS - 1;
        const way = [Math.cos(heading + turn * Math.PI), Math.sin(heading + turn * Math.PI)];
        const box = boxAt(label, [x + ems * room.size * way[0], y + ems * room.size * way[1]], way, room);
        if (box) box.cost += Math.abs(turn) * COST.turn * (label.outward ? 6 : 1);
        yield box;
      }
    }
  }

  const cheapFirst = (...boxes) => boxes.filter(Boolean).sort((a, b) => a.cost - b.cost);

  // Where the user has put it, `moved` ems from its point, but never off the chart.
  function movedBox(label, { chart, size }) {
    const box = centredOn(["width", "height"].map((extent, j) => clamp(label.pixel[j] + label.moved[j] * size, label[extent] / 2, chart[extent] - label[extent] / 2)), label);
    const leader = line(label.pixel, [clamp(label.pixel[0], box.left, box.right), clamp(label.pixel[1], box.top, box.bottom)]);
    return { ...box, leader: leader.length > 0.8 * size && !label.centred ? leader : null, cost: 0 };
  }

  function solve(labels, room) {
    const options = labels.map((label) => cheapFirst(...around(label, room)));
    const onGridToo = new Set();
    let boxes = labels.map(() => null);
    const crowd = [...labels.keys()].filter((i) => labels[i].reach === "anywhere");
    const arrows = [...labels.keys()].filter((i) => labels[i].outward);

    const isAlone = (i) => labels[i].neighbours < 3;

    // What `box` would cost label `i` among the others, where `toll` is the price of being in the way of one.
    function price(i, box, toll = () => Infinity, limit = Infinity) {
      let total = box.cost;
      for (let j = 0; j < boxes.length && total < limit; j++) {
        if (j === i || !boxes[j]) continue;
        if (clash(box, boxes[j])) total += toll(j, box);
        else if (cross(box.leader, boxes[j].leader)) total += COST.crossing;
      }
      return total;
    }

    function cheapest(i, toll) {
      let [best, least] = [boxes[i], boxes[i] ? price(i, boxes[i]) : Infinity];
      for (const box of options[i]) {
        if (box.cost >= least) break;
        const total = price(i, box, toll, least);
        if (total < least) [best, least] = [box, total];
      }
      if (least < LEADERS.anywhere.at(-1) || onGridToo.has(i) || !crowd.includes(i)) return best;
      onGridToo.add(i); // only now, as it takes most of the time
      options[i] = cheapFirst(...options[i], ...onGrid(labels[i], room));
      return cheapest(i, toll);
    }

    function shove(i, toll) {
      boxes[i] = cheapest(i, toll);
      const shoved = boxes[i] ? [...boxes.keys()].filter((j) => j !== i && boxes[j] && clash(boxes[i], boxes[j])) : [];
      for (const j of shoved) boxes[j] = null;
      for (const j of shoved) boxes[j] = cheapest(j);
      return shoved;
    }

    // One that is left out takes the place of others, which grow harder to shift each time, so that it does not go in circles.
    function makeRoom() {
      const tolls = labels.map((_, i) => (!crowd.includes(i) ? Infinity : boxes[i] && isAlone(i) ? 60 : 10));
      const leftOut = (state) => crowd.filter((i) => !state[i] && options[i].length);
      let best = [...boxes];
      for (let step = 0, waiting; step < SHOVES * crowd.length && (waiting = leftOut(boxes)).length; step++) {
        for (const j of shove(waiting[step % waiting.length], (j) => tolls[j])) tolls[j] += 5;
        if (leftOut(boxes).length < leftOut(best).length) best = [...boxes];
      }
      boxes = best;
    }

    function uncross(i, j) {
      const before = [boxes[i], boxes[j]];
      const total = () => (boxes[i] && boxes[j] ? price(i, boxes[i]) + price(j, boxes[j]) : Infinity);
      const old = total();
      [boxes[i], boxes[j]] = [boxBeyond(labels[i], before[1].leader.to, room), boxBeyond(labels[j], before[0].leader.to, room)];
      if (total() >= old) [boxes[i], boxes[j]] = before;
    }

    // The last of a bundle of arrows finds its tip walled in by the others' names. Those move, if that is cheaper in all.
    function breakOut(i) {
      const before = [...boxes];
      const total = () => sum(arrows.map((j) => (boxes[j] ? boxes[j].cost : before[j] ? Infinity : 0)));
      const old = total();
      shove(i, (j) => (labels[j].outward ? 1 : Infinity));
      if (total() >= old) boxes = before;
    }

    function place(i) {
      boxes[i] = cheapest(i);
      if (!boxes[i] && labels[i].needed) boxes[i] = cheapest(i, (j, box) => (overlap(box, boxes[j]) ? Infinity : COST.cutting));
    }

    // A point that stands alone gets its name beside it before a crowd's leaders take the room.
    const turnOf = (i) => (crowd.includes(i) ? 2 - isAlone(i) : 0);
    [...labels.keys()].sort((i, j) => turnOf(i) - turnOf(j)).forEach(place);
    for (const i of arrows) if (boxes[i]?.cost > 3 * COST.shaft) breakOut(i);
    makeRoom();
    for (let pass = 0; pass < 3; pass++) {
      for (const i of crowd) {
        for (const j of crowd) if (cross(boxes[i]?.leader, boxes[j]?.leader)) uncross(i, j);
        boxes[i] = cheapest(i);
      }
    }
    // The user's moves come last, so that they shift only the labels that they land on.
    const moved = labels.map((label) => label.moved && movedBox(label, room));
    if (moved.some(Boolean)) {
      boxes = boxes.map((box, i) => moved[i] || (box && moved.some((other) => other && overlap(box, other)) ? null : box));
      for (const i of labels.keys()) if (!boxes[i]) place(i);
    }
    return boxes;
  }

  // A chart asks several times for each drawing.
  const answers = new Map();

  // A box or null for each label. They come in order of importance, each with its `pixel`, `width`, `height` and `reach`.
  function arrange(labels, { points, obstacles, ...room }) {
    const question = JSON.stringify([labels, points, obstacles, room]);
    if (!answers.has(question)) {
      const marks = [...labels.filter(({ centred }) => !centred).map(({ pixel }) => pixel), ...obstacles];
      const columns = labels.filter(({ centred, outward, row }) => !centred && !outward && !row).map(({ pixel }) => pixel);
      const shafts = labels.filter(({ outward }) => outward).map(({ pixel }) => line(room.origin, pixel));
      const ends = [...shafts.map(({ to }) => to), ...obstacles];
      if (answers.size > 16) answers.clear();
      const neighbours = ({ pixel, reach }) => (reach === "anywhere" ? marks.filter((mark) => distance(mark, pixel) < 1.5 * room.size).length - 1 : 0);
      answers.set(question, solve(labels.map((label) => ({ ...label, neighbours: neighbours(label) })), { ...room, marks, columns, ends, shafts, points }));
    }
    return answers.get(question);
  }

  dimlens.placement = { arrange, overlap, isNear, distance };
})();
