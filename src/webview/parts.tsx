import type { ComponentChildren, JSX } from 'preact';

export function Icon({ name, label }: { name: string; label?: string }): JSX.Element {
  return <span class={`codicon codicon-${name}`} role="img" aria-label={label} aria-hidden={!label} />;
}

interface ToolProps {
  icon: string;
  label: string;
  pressed?: boolean;
  showsLabel?: boolean;
  onClick: () => unknown;
}

export function Tool({ icon, label, pressed, showsLabel, onClick }: ToolProps): JSX.Element {
  return (
    <button class="tool" title={label} aria-label={label} aria-pressed={pressed} onClick={onClick}>
      <Icon name={icon} />
      {showsLabel && <span>{label}</span>}
    </button>
  );
}

/** Sets what is between backticks as code. */
export function Words({ text }: { text: string }): JSX.Element {
  return <>{text.split('`').map((piece, index) => (index % 2 === 0 ? piece : <code key={index}>{piece}</code>))}</>;
}

interface TwistyProps {
  open: boolean;
  onToggle: () => void;
  children: ComponentChildren;
}

export function SectionHeading({ open, onToggle, children }: TwistyProps): JSX.Element {
  return (
    <h2 class="section-heading">
      <button aria-expanded={open} onClick={onToggle}>
        <Icon name={open ? 'chevron-down' : 'chevron-right'} />
        {children}
      </button>
    </h2>
  );
}

export function percent(part: number): string {
  return `${part * 100}%`;
}
