/-- Sorting never adds seed. -/
theorem kept_le (kept dropped : Nat) : kept ≤ kept + dropped := Nat.le_add_right kept dropped
