/* The names that markup.pxd knows. The lists are sorted, and part of the noise version. */

/* The elements of HTML, XLIFF and BBCode whose content is no prose. */
static const char VERBATIM_ELEMENTS[] =
    " bpt code ept it kbd ph pre samp script style tt ut var xliff:g ";
static const char VERBATIM_BBCODE[] = " code email img pre url ";
/* Tags of BBCode, models' tokens, and what placeholders are most often called. */
static const char BRACKETED_NAMES[] =
    " address amount b bos cls code color company date email eos firstname i id img inst lastname"
    " link list mask name number pad phone price product quote sep size time title u unk url user"
    " username ";
