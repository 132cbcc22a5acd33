"""Handing out the course and grading its exercises. The lessons themselves are in `tutorials/`.

Read in this order: `checks` (what an exercise's author writes with), `exercises` (one source
gives the tasks and the blank), `handout`, `marking` (one function against its checks), `worker`
and `isolation` (a process for each task), `grading` (a student, or a class).
"""

from minilearn.course.grading import grade
from minilearn.course.handout import hand_out

__all__ = ["grade", "hand_out"]
