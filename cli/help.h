/* The text of weft --help. */
#pragma once

void print_help(void);
