import type { ComponentChildren, JSX } from 'preact';

export function Icon({ name, label }: { name: string; label?: string }): JSX.Element {
  return <span class={`codicon codicon-${name}`} role="img" aria-label={label} aria-hidden={!label} />;
}

interface ToolProps {
  icon: string;
  label: string;
  pressed?: boolean;
  /** Shows the label beside the icon, if the view is wide enough. */
  showsLabel?: boolean;
  onClick: () => unknown;
}

export function Tool({ icon, label, pressed, showsLabel, onClick }: ToolProps): JSX.Element {
  return (
    <button class="tool" title={label} aria-label={label} aria-pressed={pressed} onClick={onClick}>
      <Icon name={icon} />
      {showsLabel && <span class="tool-label">{label}</span>}
    </button>
  );
}

/** Shows text between backticks as code. Set `mayBeCut` if CSS may cut the line short with an ellipsis. */
export function Words({ text, mayBeCut }: { text: string; mayBeCut?: boolean }): JSX.Element {
  const pieces = text.split('`').map((piece) => (mayBeCut ? <WholeNumbers text={piece} /> : piece));
  return <>{pieces.map((piece, index) => (index % 2 === 0 ? piece : <code key={index}>{piece}</code>))}</>;
}

/**
 * Keeps an ellipsis from cutting a number in two, which would show a wrong figure. Each number becomes an inline block,
 * and the browser shows such a block whole or not at all.
 */
export function WholeNumbers({ text }: { text: string }): JSX.Element {
  const pieces = text.split(/([#~$\w-]*\d(?:[.,:]?\d|[\w%+-])*)/);
  return (
    <>
      {pieces.map((piece, index) =>
        index % 2 === 0 ? (
          piece
        ) : (
          <span key={index} class="whole-number">
            {piece}
          </span>
        ),
      )}
    </>
  );
}

interface SectionHeadingProps {
  open: boolean;
  onToggle: () => void;
  children: ComponentChildren;
}

export function SectionHeading({ open, onToggle, children }: SectionHeadingProps): JSX.Element {
  return (
    <h2 class="section-heading">
      <button aria-expanded={open} onClick={onToggle}>
        <Icon name={open ? 'chevron-down' : 'chevron-right'} />
        {children}
      </button>
    </h2>
  );
}

/** A thin line along the top of the view. `part` is from 0 to 1. */
export function ProgressBar({ label, part }: { label: string; part: number }): JSX.Element {
  return (
    <div
      class="progress"
      role="progressbar"
      aria-label={label}
      aria-valuenow={Math.round(part * 100)}
      style={{ width: percent(part) }}
    />
  );
}

interface FaultMessageProps {
  icon: string;
  text: string;
  /** Buttons. */
  children?: ComponentChildren;
}

/** Takes the place of the whole view when there is nothing to show. */
export function FaultMessage({ icon, text, children }: FaultMessageProps): JSX.Element {
  return (
    <div class="message" role="alert">
      <Icon name={icon} />
      <p>
        <Words text={text} />
      </p>
      {children && <div class="buttons">{children}</div>}
    </div>
  );
}

/** An entry of a chart's legend. `symbol` holds the classes that draw its sample. */
export function LegendEntry({ symbol, label }: { symbol: string; label: string }): JSX.Element {
  return (
    <span>
      <i class={symbol} /> {label}
    </span>
  );
}

export function percent(part: number): string {
  return `${part * 100}%`;
}
