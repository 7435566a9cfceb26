"""All that knows of Lv, Song and Sun (2020): their claims, our verdicts, and the illustrations."""
