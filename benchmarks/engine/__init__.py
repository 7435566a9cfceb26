"""From a study to its stored rows: `study`, `plan`, `problems`, `trials`, `dispatch`, `store`."""
