"""A fallback for comments that `markdown.comments` did not remove before inline parsing."""

from markdown_it.rules_inline import StateInline

from encyclopedia.markdown.rules.tokens import emit_inline_token

COMMENT_TERMINATORS = {"%%": "%%", "<!--": "-->"}


def parse_residual_comment(state: StateInline, silent: bool) -> bool:
    """Consume a comment that appeared to be in code or math, such as one after a backtick in a link's URL."""
    for opener, closer in COMMENT_TERMINATORS.items():
        if state.src.startswith(opener, state.pos, state.posMax):
            closer_offset = state.src.find(closer, state.pos + 2, state.posMax)
            return emit_inline_token(
                state,
                silent,
                "comment",
                closer_offset + len(closer) if closer_offset >= 0 else state.posMax,
                is_closed=closer_offset >= 0,
            )
    return False
