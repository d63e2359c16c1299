// A smooth line through a lash's points. It only rounds the corners: the points themselves are the native player's.
import { Vector3 } from 'three';

const [a, b, c, d] = [new Vector3(), new Vector3(), new Vector3(), new Vector3()];

export class Path {
  private readonly points: Vector3[] = [];
  private readonly distances: number[] = [];
  /** How many points it has. */
  count = 0;

  /** In metres. */
  get length(): number {
    return this.distance(this.count - 1);
  }

  point(index: number): Vector3 {
    return (this.points[Math.min(Math.max(index, 0), this.count - 1)] ??= new Vector3());
  }

  /** Returns the distance along the path from its start to a point. */
  distance(index: number): number {
    return this.distances[index] ?? 0;
  }

  /** Lays a Catmull-Rom curve through `numbers` (x, y, z, x…), with `cuts` pieces between each two points. */
  lay(numbers: Float32Array, cuts: number): void {
    const last = numbers.length / 3 - 1;
    this.count = last * cuts + 1;
    for (let index = 0; index < this.count; index++) {
      const piece = Math.min(Math.floor(index / cuts), last - 1);
      [a, b, c, d].forEach((knot, nth) => knot.fromArray(numbers, 3 * Math.min(Math.max(piece + nth - 1, 0), last)));
      const u = index / cuts - piece;
      const point = this.point(index)
        .copy(a).multiplyScalar(u * (u * (2 - u) - 1) / 2)
        .addScaledVector(b, (u * u * (3 * u - 5) + 2) / 2)
        .addScaledVector(c, u * (u * (4 - 3 * u) + 1) / 2)
        .addScaledVector(d, u * u * (u - 1) / 2);
      // Smoothing must not push the path under a floor that it lies on.
      point.z = Math.max(point.z, Math.min(b.z, c.z, 0.01));
      this.distances[index] = index === 0 ? 0 : this.distance(index - 1) + point.distanceTo(this.point(index - 1));
    }
  }

  /** Returns the point at this distance along the path. */
  at(distance: number, target: Vector3): Vector3 {
    let [low, high] = [0, this.count - 1];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (this.distance(middle) > distance) high = middle;
      else low = middle;
    }
    const share = (distance - this.distance(low)) / (this.distance(high) - this.distance(low) || 1);
    return target.lerpVectors(this.point(low), this.point(high), share);
  }
}

/** Rotates `across` as little as possible to make it perpendicular to the unit vector `along`, so that a tube doesn't twist. */
export function carry(across: Vector3, along: Vector3): Vector3 {
  across.addScaledVector(along, -across.dot(along));
  if (across.lengthSq() < 1e-6) across.set(0, along.z, -along.y);
  if (across.lengthSq() < 1e-6) across.set(0, 1, 0);
  return across.normalize();
}

/** Returns the distance from `place` to the nearest of the points in `numbers` (x, y, z, x…). */
export function nearestDistance(numbers: Float32Array, place: Vector3): number {
  let least = Infinity;
  for (let index = 0; index < numbers.length; index += 3) least = Math.min(least, a.fromArray(numbers, index).distanceToSquared(place));
  return Math.sqrt(least);
}
