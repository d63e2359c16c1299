// The timeline's rows of diamonds: selecting keys, and dragging them.
import { signal } from '@preact/signals';
import type { JSX } from 'preact';
import { SHAPES, chosenKeys, isSameKey, moveKeys, timesOf } from '../keys';
import { seek } from '../playback';
import { animation, isSelected, jointNames, round, rows, select, selectedKeys } from '../store';
import type { KeyPart } from '../types';
import { CLICK_PIXELS } from '../view/gizmo';

export interface Scale {
  /** How much time the timeline shows. */
  seconds: number;
  percent: (time: number) => string;
}

interface Row {
  part?: string;
  words: string;
  times: number[];
}

const PARTS = { lash: 'Lash', prop: 'Prop', mesh: 'Mesh' };
/** How far the selected keys have been dragged, in seconds. */
const shift = signal(0);
const box = signal<{ left: number; top: number; width: number; height: number } | null>(null);

function rowsOf(): Row[] {
  const [own, shapes] = [animation.value, timesOf(SHAPES)];
  const parts = Object.entries(PARTS).map(([part, words]): Row => ({ part, words, times: timesOf(part) }));
  if (shapes.length > 0) parts[0] = { part: SHAPES, words: 'Lash', times: shapes };
  return [
    { words: 'All keys', times: timesOf() },
    { part: 'events', words: 'Events', times: timesOf('events') },
    ...parts.filter(({ times, words }) => times.length > 0 || (words === 'Lash' && own?.lashTrack)),
    ...rows.value.filter(([name]) => !Object.hasOwn(PARTS, name)).map(([part, times]) => ({ part, words: part === 'lift' ? 'Lift' : part, times })),
  ];
}

/** A lash's shapes are changed by another tool than keys are, so the two are never selected together. */
function selectKeys(keys: KeyPart[]): void {
  selectedKeys.value = keys.filter(({ part }) => (part === SHAPES) === (keys.at(-1)?.part === SHAPES));
}

/** Follows a pointer until it lets go. `end` is told whether it moved. */
function follow(down: PointerEvent, element: HTMLElement, move: (event: PointerEvent) => void, end: (up: PointerEvent, hasMoved: boolean) => void): void {
  let hasMoved = false;
  element.setPointerCapture(down.pointerId);
  element.onpointermove = (event) => (hasMoved ||= Math.hypot(event.x - down.x, event.y - down.y) >= CLICK_PIXELS) && move(event);
  element.onlostpointercapture = (up) => {
    element.onpointermove = element.onlostpointercapture = null;
    end(up, hasMoved);
  };
}

function grab(down: PointerEvent & { currentTarget: HTMLElement }, key: KeyPart, seconds: number): void {
  down.stopPropagation();
  selectedKeys.value = chosenKeys();
  const others = selectedKeys.value.filter((own) => !isSameKey(own, key));
  const wasSelected = others.length < selectedKeys.value.length;
  if (down.shiftKey) return selectKeys(wasSelected ? others : [...others, key]);
  if (!wasSelected) selectKeys([key]);
  const [width, first] = [down.currentTarget.parentElement?.clientWidth ?? 1, Math.min(...selectedKeys.value.map(({ time }) => time))];
  follow(down, down.currentTarget, ({ x }) => (shift.value = Math.max(round(((x - down.x) / width) * seconds, 2), -first)), (up, hasMoved) => {
    moveKeys(selectedKeys.value, shift.value, up.altKey || up.ctrlKey);
    shift.value = 0;
    if (hasMoved) return;
    selectKeys([key]);
    seek(key.time);
  });
}

/** Selects the diamonds within a box that is dragged from an empty place. */
function boxSelect(down: PointerEvent & { currentTarget: HTMLElement }): void {
  const [sheet, kept] = [down.currentTarget, down.shiftKey ? selectedKeys.value : []];
  if (down.button !== 0 || (down.target instanceof Element && down.target.closest('button'))) return;
  selectedKeys.value = kept;
  follow(down, sheet, ({ x, y }) => {
    const [left, top, width, height] = [Math.min(x, down.x), Math.min(y, down.y), Math.abs(x - down.x), Math.abs(y - down.y)];
    box.value = { left, top, width, height };
    const inside = [...sheet.querySelectorAll<HTMLElement>('.key')].filter((diamond) => {
      const own = diamond.getBoundingClientRect();
      return own.right > left && own.left < left + width && own.bottom > top && own.top < top + height;
    });
    const found = inside.map(({ dataset }): KeyPart => ({ time: Number(dataset.time), part: dataset.part }));
    selectKeys([...kept.filter((own) => !found.some((other) => isSameKey(own, other))), ...found]);
  }, () => (box.value = null));
}

function Box(): JSX.Element | null {
  const own = box.value;
  return own && <div class="box" style={{ left: `${own.left}px`, top: `${own.top}px`, width: `${own.width}px`, height: `${own.height}px` }} />;
}

function Track({ part, words, times, seconds, percent }: Row & Scale): JSX.Element {
  const isJoint = part !== undefined && jointNames.value.includes(part);
  const chosen = selectedKeys.value.filter((own) => own.part === part || (own.part === undefined && part !== 'events' && part !== SHAPES));
  const diamond = (time: number): JSX.Element => {
    const isChosen = chosen.some((own) => isSameKey({ time: own.time }, { time }));
    return (
      <button
        key={time}
        class="key"
        tabIndex={-1}
        data-time={time}
        data-part={part}
        aria-label={`${words} at ${time} s`}
        aria-pressed={isChosen}
        style={{ left: percent(time + (isChosen ? shift.value : 0)) }}
        onPointerDown={(down) => down.button === 0 && grab(down, { time, part }, seconds)}
      />
    );
  };
  const track = words === 'Lash' && animation.value?.lashTrack;
  return (
    <div class={isJoint && isSelected({ kind: 'joint', name: part }) ? 'track chosen' : 'track'}>
      {isJoint ? <button onClick={() => select({ kind: 'joint', name: part })}>{words}</button> : <span>{words}</span>}
      <div class="lane">
        {track && <div class="baked" style={{ width: percent(Math.min(track.frames.length / track.rate, seconds)) }} />}
        {times.map(diamond)}
      </div>
    </div>
  );
}

export function KeyRows(scale: Scale): JSX.Element {
  return <div class="rows" onPointerDown={boxSelect}>{rowsOf().map((row) => <Track key={row.words} {...row} {...scale} />)}<Box /></div>;
}
