// The rows that the details are made of.
import type { ComponentChildren, JSX } from 'preact';
import type { Triple } from 'whipcord-client';
import { commit } from '../changes';
import { fileName, pathsOf } from '../store';
import type { Change, ContentFile } from '../types';
import { NumberBox, type NumberProps } from './number';

type Make<T> = (value: T) => Change | void;
const make = (made: Change | void): void => void (made && commit(made));

/** Turns a name such as `rollAfter` into `Roll after`. */
export const wordsOf = (name: string): string => name.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`).replace(/^./, (first) => first.toUpperCase());

export function Section({ title, children }: { title: string; children: ComponentChildren }): JSX.Element {
  return <details open class="section"><summary>{title}</summary>{children}</details>;
}

export function Row({ label, hint, children }: { label: string; hint?: string; children: ComponentChildren }): JSX.Element {
  return <div class="row" title={hint}><span>{label}</span><div>{children}</div></div>;
}

export const Hint = ({ children }: { children: ComponentChildren }): JSX.Element => <p class="hint">{children}</p>;
export const Buttons = ({ children }: { children: ComponentChildren }): JSX.Element => <div class="buttons">{children}</div>;

export function NumberField({ hint, ...box }: NumberProps & { hint?: string }): JSX.Element {
  return <Row label={box.label} hint={hint}><NumberBox {...box} /></Row>;
}

export function VectorField({ label, value, change, ...box }: Pick<NumberProps, 'label' | 'step' | 'limits'> & { value: Triple; change: Make<Triple> }): JSX.Element {
  const part = (axis: string, index: number): JSX.Element => (
    <NumberBox {...box} key={axis} label={`${label} ${axis}`} value={value[index]} change={(own) => change(value.map((old, at) => (at === index ? own : old)) as Triple)} />
  );
  return <div class="row vector"><span>{label}</span><div>{['x', 'y', 'z'].map(part)}</div></div>;
}

interface ChoiceProps<T extends string> {
  label: string;
  value: T;
  /** Each value with its words. */
  options: (readonly [T, string])[];
  change: Make<T>;
}

export function Choice<T extends string>({ label, value, options, change }: ChoiceProps<T>): JSX.Element {
  const all = options.some(([own]) => own === value) ? options : [...options, [value, value] as const];
  const onChange = ({ currentTarget }: { currentTarget: HTMLSelectElement }): void => {
    const chosen = currentTarget.value as T;
    // It shows the project's value, so a choice that is refused doesn't stay.
    currentTarget.value = value;
    currentTarget.blur();
    make(change(chosen));
  };
  return <select aria-label={label} value={value} onChange={onChange}>{all.map(([own, words]) => <option key={own} value={own}>{words}</option>)}</select>;
}

export function ChoiceField<T extends string>(choice: ChoiceProps<T>): JSX.Element {
  return <Row label={choice.label}><Choice {...choice} /></Row>;
}

/** Chooses one of the project's files, or with `null` none. */
export function FileField({ label, kind, none, value, change }: { label: string; kind: ContentFile['kind']; none: string; value?: string; change: Make<string | null> }): JSX.Element {
  const paths = pathsOf(kind);
  const words = (path: string): string => (paths.filter((own) => fileName(own) === fileName(path)).length > 1 ? path : fileName(path));
  return <ChoiceField label={label} value={value ?? ''} options={[['', none], ...paths.map((path) => [path, words(path)] as const)]} change={(path) => change(path || null)} />;
}

export function Toggle({ label, value, change }: { label: string; value: boolean; change: Make<boolean> }): JSX.Element {
  const onChange = ({ currentTarget }: { currentTarget: HTMLInputElement }): void => make(change(currentTarget.checked));
  return <label class="toggle"><input type="checkbox" checked={value} onChange={onChange} />{label}</label>;
}

export function TextField({ label, value, change }: { label: string; value: string; change: (text: string) => void }): JSX.Element {
  const onKeyDown = ({ key, currentTarget }: KeyboardEvent & { currentTarget: HTMLInputElement }): void => {
    if (key === 'Escape') currentTarget.value = value;
    if (key === 'Enter' || key === 'Escape') currentTarget.blur();
  };
  const onChange = ({ currentTarget }: { currentTarget: HTMLInputElement }): void => {
    const text = currentTarget.value;
    // A text that is taken comes back as the value, so one that is refused doesn't stay.
    currentTarget.value = value;
    change(text);
  };
  return <Row label={label}><input key={value} aria-label={label} defaultValue={value} onKeyDown={onKeyDown} onChange={onChange} /></Row>;
}

/** A button that makes a change. */
export function Action({ change, disabled, children }: { change: () => Change; disabled?: boolean; children: ComponentChildren }): JSX.Element {
  return <button disabled={disabled} onClick={() => make(change())}>{children}</button>;
}
