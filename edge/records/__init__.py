"""What the station keeps in SQLite: results, references, lots and the outbox."""
