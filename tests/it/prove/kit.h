/* A library whose names say nothing, or mislead. */
typedef struct kit_item kit_item;
typedef struct { long count; char *text; } kit_buffer;
typedef struct { kit_item *(*make)(void); void (*work)(void); } kit_table;

/* kit_away takes back what these give. */
kit_item *kit_global_init(void);
int kit_fetch(kit_item **item);
kit_item *kit_create(void);
kit_item *kit_hold(kit_item *item);
void kit_away(kit_item *item);

void kit_fill(kit_buffer *buffer);
void kit_empty(kit_buffer *buffer);
void *kit_room(unsigned long size);
void kit_unroom(void *room);
int kit_ticket(void);
void kit_redeem(int ticket);

/* These give nothing to keep. */
void kit_new_frame(void);
void kit_spawn(void);
void kit_each(void (*visit)(void));
const char *kit_label(void);
const kit_table *kit_functions(void);
