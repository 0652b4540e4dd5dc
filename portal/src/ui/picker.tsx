interface Props {
  label: string;
  value: string;
  choices: string[];
  onChoose: (choice: string) => void;
}

/** A single choice is only named. */
export function Picker({ label, value, choices, onChoose }: Props) {
  if (choices.length < 2) return <span class="muted">{value}</span>;
  return (
    <select aria-label={label} value={value} onChange={(event) => onChoose(event.currentTarget.value)}>
      {choices.map((choice) => (
        <option key={choice} value={choice}>
          {choice}
        </option>
      ))}
    </select>
  );
}
