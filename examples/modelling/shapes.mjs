// Unit shapes, standing on z = 0. Each is its corners, and three of those for each triangle.

/** A shape that is round about z. `outline` is pairs of a radius and a height, from the bottom up. */
function turned(sides, outline, wobble = () => 1) {
  const corners = outline.flatMap(([radius, z], ring) =>
    Array.from({ length: sides }, (_, side) => {
      const [angle, out] = [(2 * Math.PI * (side + 0.5)) / sides, radius * wobble(side, ring)];
      return [out * Math.cos(angle), out * Math.sin(angle), z];
    }));
  const triangles = corners.slice(sides).flatMap((_, a) => {
    const b = a - (a % sides) + ((a + 1) % sides);
    const [below, above] = [outline[Math.floor(a / sides)][0], outline[Math.floor(a / sides) + 1][0]];
    return [...(below ? [a, b, b + sides] : []), ...(above ? [a, b + sides, a + sides] : [])];
  });
  return { corners, triangles };
}

const uneven = (amount) => (side, ring) => 1 + amount * Math.sin(side * 12.9 + ring * 4.1);

/** Blades of grass that lean outward. Each is seen from both sides. */
function tuft(blades) {
  const at = (angle, out, z) => [out * Math.cos(angle), out * Math.sin(angle), z];
  const corners = Array.from({ length: blades }, (_, blade) => 2.4 * blade).flatMap((angle, blade) =>
    [at(angle - 0.5, 0.2, 0), at(angle + 0.5, 0.2, 0), at(angle, 0.3 + 0.08 * blade, 1 - 0.08 * blade)]);
  const front = corners.map((_, corner) => corner);
  return { corners, triangles: [...front, ...front.toReversed()] };
}

export const SHAPES = {
  tuft: tuft(7),
  box: turned(4, [[0, 0], [Math.SQRT1_2, 0], [Math.SQRT1_2, 1], [0, 1]]),
  rod: turned(7, [[0, 0], [1, 0], [1, 1], [0, 1]]),
  cone: turned(5, [[1, 0], [0, 1]]),
  barrel: turned(10, [[0.8, 0], [1, 0.33], [1, 0.67], [0.8, 1], [0, 0.97]]),
  rock: turned(6, [[0.85, 0], [1, 0.35], [0.6, 0.85], [0, 1]], uneven(0.16)),
  flame: turned(5, [[0.5, 0], [1, 0.25], [0.45, 0.6], [0, 1]], uneven(0.2)),
  crown: turned(7, [[0, 0], [0.7, 0.12], [1, 0.45], [0.72, 0.83], [0, 1]], uneven(0.12)),
  pine: turned(7, [[0, 0.04], [1, 0], [0.42, 0.33], [0.78, 0.3], [0.26, 0.62], [0.52, 0.59], [0, 1]], uneven(0.07)),
  wall: turned(10, [[1, 0], [0.94, 1]]),
  roof: turned(10, [[0, 0], [1, 0], [1, 0.13], [0.4, 0.55], [0, 1]]),
  patch: turned(30, [[1, 0], [0, 0]], uneven(0.035)),
};
