// The Textures mode: what an object is painted with.
import type { JSX } from 'preact';
import { changeObject, commit } from '../changes';
import { Action, FileField, Hint, Row, Section } from '../controls/fields';
import { NumberBox } from '../controls/number';
import { changeTexture } from '../files';
import { selectedObject, setup } from '../store';
import type { Change } from '../types';
import { Thumbnail } from './content';

export function TexturesMode(): JSX.Element {
  if (!selectedObject.value) return <Hint>Select a shape or a model, and then choose a picture or drop one on the page.</Hint>;
  const [name, { texture, normalMap, specularMap, color, tiling: [across, along] = [1, 1] }] = selectedObject.value;
  const paint = (patch: object): Change => changeObject(name, 'Paint', patch);
  const { tiling } = setup.value.ranges;
  return (
    <Section title={name}>
      <FileField label="Picture" kind="image" none="None" value={texture} change={(path) => changeTexture(name, path)} />
      <FileField label="Normal map" kind="image" none="None" value={normalMap} change={(path) => paint({ normalMap: path })} />
      <FileField label="Specular map" kind="image" none="None" value={specularMap} change={(path) => paint({ specularMap: path })} />
      <Row label="Tiling">
        <NumberBox label="Tiling across" step={0.1} limits={tiling} value={across} change={(value) => paint({ tiling: [value, along] })} />
        <NumberBox label="Tiling along" step={0.1} limits={tiling} value={along} change={(value) => paint({ tiling: [across, value] })} />
      </Row>
      <Row label="Colour">
        <input type="color" aria-label="Colour" value={color ?? '#ffffff'} onChange={({ currentTarget }) => void commit(paint({ color: currentTarget.value }))} />
        <Action disabled={!color} change={() => paint({ color: null })}>No colour</Action>
      </Row>
      <div class="swatches">{[texture, normalMap, specularMap].map((path, index) => path && <Thumbnail key={index} path={path} />)}</div>
      <Hint>Drop pictures on the page to add them. For bricks.png, the maps bricks_normal.png and bricks_spec.png are found by themselves.</Hint>
    </Section>
  );
}
