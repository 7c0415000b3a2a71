/* Reads a list that commas separate, and gives the number of names. */
int roster_init_once(const char *list);
const char *roster_name(int index);
