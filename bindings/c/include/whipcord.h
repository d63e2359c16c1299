/* The Whipcord client library. Its manual is docs/c-api.md.
 *
 * Any thread may call any function. Calls on one client take turns. What a function gives out stays valid until the next
 * whipcord_update or whipcord_close of that client, and is never freed by the caller.
 *
 * scripts/generate makes this file with cbindgen. */

#ifndef WHIPCORD_H
#define WHIPCORD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The version of the types and functions in this header.
#define WHIPCORD_API_VERSION 1

// A colour that no script has set. Any other is `0xRRGGBB`.
#define WHIPCORD_NO_COLOR 4294967295

// How a call went. After any result but the first, `whipcord_last_error` has a message.
enum WhipcordStatus
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // It worked.
  WHIPCORD_STATUS_OK = 0,
  // The handle is 0, was never given out, or has been closed.
  WHIPCORD_STATUS_INVALID_HANDLE = 1,
  // A pointer is null, a text is not UTF-8, or a value is out of range.
  WHIPCORD_STATUS_INVALID_ARGUMENT = 2,
  // The server has not let the client in.
  WHIPCORD_STATUS_NOT_CONNECTED = 3,
  // The server has no such file.
  WHIPCORD_STATUS_NOT_FOUND = 4,
  // The call came too late: the menu is gone, or the server has placed the player since the last update.
  WHIPCORD_STATUS_REFUSED = 5,
  // The client's key or cache can't be used, or a file has not been downloaded yet.
  WHIPCORD_STATUS_IO = 6,
  // A bug in the library. The handle can now only be closed.
  WHIPCORD_STATUS_INTERNAL = 7,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum WhipcordStatus WhipcordStatus;
#else
typedef uint32_t WhipcordStatus;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How far a client has come.
enum WhipcordConnectionState
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // The server has not let it in yet, and the world is empty.
  WHIPCORD_CONNECTION_STATE_CONNECTING = 0,
  // It is in.
  WHIPCORD_CONNECTION_STATE_CONNECTED = 1,
  // It has lost the connection and is trying again. The world stays as it was.
  WHIPCORD_CONNECTION_STATE_RECONNECTING = 2,
  // The connection has ended or failed, for good.
  WHIPCORD_CONNECTION_STATE_CLOSED = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum WhipcordConnectionState WhipcordConnectionState;
#else
typedef uint32_t WhipcordConnectionState;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What has happened, and which of the event's fields tell of it. Ignore a kind that you don't know.
enum WhipcordEventKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // The server's scripts have a `text` for a player who waits, such as their place in a queue.
  WHIPCORD_EVENT_KIND_JOIN_STATUS = 0,
  // The server has let the player in. After a reconnection they have a new id, and the world starts afresh.
  WHIPCORD_EVENT_KIND_CONNECTED = 1,
  // The client has its files, and the world with all that `playerReady` did to it.
  WHIPCORD_EVENT_KIND_READY = 2,
  // The server has put the player at `position`, with the heading `value`. A `code` of 1 locks the position, and 2 the heading too.
  WHIPCORD_EVENT_KIND_PLACED = 3,
  // The author `name` has said `text`. Its colour is `code`, as `0xRRGGBB` or `WHIPCORD_NO_COLOR`.
  WHIPCORD_EVENT_KIND_CHAT = 4,
  // A script has sent the event `name`, with the JSON `text`.
  WHIPCORD_EVENT_KIND_SCRIPT = 5,
  // Show `text` in large letters, for `seconds`.
  WHIPCORD_EVENT_KIND_BANNER = 6,
  // Shake the camera by `value` degrees, for `seconds`.
  WHIPCORD_EVENT_KIND_SHAKE = 7,
  // Any other cue, such as an event for a web view, as the JSON `text`.
  WHIPCORD_EVENT_KIND_CUE = 8,
  // Resources have started, stopped or restarted. Any new files follow.
  WHIPCORD_EVENT_KIND_RESOURCES = 9,
  // Of `total` bytes, `value` have arrived. The files that are left number `code`.
  WHIPCORD_EVENT_KIND_DOWNLOAD = 10,
  // Every file can be opened.
  WHIPCORD_EVENT_KIND_FILES_READY = 11,
  // Some file could not be had, for the reason `text`. Play goes on.
  WHIPCORD_EVENT_KIND_FILES_MISSING = 12,
  // The connection is lost, for the reason `text`. The attempt numbered `code` follows in `seconds`.
  WHIPCORD_EVENT_KIND_RECONNECTING = 13,
  // The connection has ended or failed, for the reason `text`. The `code` is one of the protocol's closing codes.
  WHIPCORD_EVENT_KIND_CLOSED = 14,
  // A client script of the resource `name` has printed `text`. The `code` is 1 for an error, and otherwise 0.
  WHIPCORD_EVENT_KIND_LOG = 15,
  // Show `text` for a moment.
  WHIPCORD_EVENT_KIND_NOTIFICATION = 16,
  // Client scripts say what their keys do. The JSON object `text` has a label for each.
  WHIPCORD_EVENT_KIND_KEY_LABELS = 17,
  // Client scripts have bound the keys in the JSON list `text`, and no others.
  WHIPCORD_EVENT_KIND_KEYS = 18,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum WhipcordEventKind WhipcordEventKind;
#else
typedef uint32_t WhipcordEventKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How to draw a rope.
enum WhipcordRopeKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // With one thickness.
  WHIPCORD_ROPE_KIND_ROPE = 0,
  // With a handle, and tapering.
  WHIPCORD_ROPE_KIND_WHIP = 1,
  // As links.
  WHIPCORD_ROPE_KIND_CHAIN = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum WhipcordRopeKind WhipcordRopeKind;
#else
typedef uint32_t WhipcordRopeKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a widget shows.
enum WhipcordWidgetKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // The lines of `text`.
  WHIPCORD_WIDGET_KIND_TEXT = 0,
  // A meter at `value` of `max`, with `text` as its label.
  WHIPCORD_WIDGET_KIND_BAR = 1,
  // A clock with `value` seconds left, and `text` as its label.
  WHIPCORD_WIDGET_KIND_COUNTDOWN = 2,
  // The `cells` row by row, under any `headings`.
  WHIPCORD_WIDGET_KIND_TABLE = 3,
  // The `cells` to choose from, with `text` as its title. Answer with `whipcord_choose`.
  WHIPCORD_WIDGET_KIND_MENU = 4,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum WhipcordWidgetKind WhipcordWidgetKind;
#else
typedef uint32_t WhipcordWidgetKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// A place on the screen.
enum WhipcordScreenAnchor
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // The upper left corner.
  WHIPCORD_SCREEN_ANCHOR_TOP_LEFT = 0,
  // The middle of the upper edge.
  WHIPCORD_SCREEN_ANCHOR_TOP = 1,
  // The upper right corner.
  WHIPCORD_SCREEN_ANCHOR_TOP_RIGHT = 2,
  // The middle of the left edge.
  WHIPCORD_SCREEN_ANCHOR_LEFT = 3,
  // The middle of the screen.
  WHIPCORD_SCREEN_ANCHOR_CENTER = 4,
  // The middle of the right edge.
  WHIPCORD_SCREEN_ANCHOR_RIGHT = 5,
  // The lower left corner.
  WHIPCORD_SCREEN_ANCHOR_BOTTOM_LEFT = 6,
  // The middle of the lower edge.
  WHIPCORD_SCREEN_ANCHOR_BOTTOM = 7,
  // The lower right corner.
  WHIPCORD_SCREEN_ANCHOR_BOTTOM_RIGHT = 8,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum WhipcordScreenAnchor WhipcordScreenAnchor;
#else
typedef uint32_t WhipcordScreenAnchor;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The axes and units of every position, direction, rotation and heading that a client takes or gives.
enum WhipcordConvention
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Right-handed, in metres. Right is +x, forward is +y and up is +z, as in scripts.
  WHIPCORD_CONVENTION_NATIVE = 0,
  // Right-handed, in metres. Right is +x, forward is -z and up is +y, as in Godot and Bevy.
  WHIPCORD_CONVENTION_GLTF = 1,
  // Left-handed, in metres. Right is +x, forward is +z and up is +y.
  WHIPCORD_CONVENTION_UNITY = 2,
  // Left-handed, in centimetres. Right is +y, forward is +x and up is +z.
  WHIPCORD_CONVENTION_UNREAL = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum WhipcordConvention WhipcordConvention;
#else
typedef uint32_t WhipcordConvention;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Which server to join, and how. Only the first three fields are needed, so start from all zeros.
typedef struct WhipcordOptions {
  // `WHIPCORD_API_VERSION`.
  uint32_t version;
  // `HOST` or `HOST:PORT`. The default port is 7777.
  const char *address;
  // The player's name, of 1 to 32 characters.
  const char *nickname;
  // The server's password.
  const char *password;
  // A token that the server's `playerConnecting` handlers can check.
  const char *join_token;
  // The fingerprint that the server must have, in place of the one that it had the first time.
  const char *server_key;
  // The folder for the client's key and cache. The default is `WHIPCORD_HOME`, or else the user's data folder.
  const char *home;
  // The name of another key in that folder, to join as another player.
  const char *profile;
  // The path of the `whipcord` program, which then runs the server's client scripts. Without it, none run.
  const char *script_program;
  // A `WhipcordConvention`.
  uint32_t convention;
  // Whether to try again for 5 minutes after losing the connection.
  bool reconnects;
} WhipcordOptions;

// A text. Players and scripts choose most of them, so never use one as a format or as markup.
typedef struct WhipcordUtf8 {
  // It is never null, and a zero byte follows its end.
  const char *bytes;
  // In bytes.
  size_t length;
} WhipcordUtf8;

// Names a streamed file. Both texts are empty where there is none.
typedef struct WhipcordFilePath {
  // The resource's name.
  struct WhipcordUtf8 resource;
  // From the resource's folder, with forward slashes.
  struct WhipcordUtf8 path;
} WhipcordFilePath;

// A streamed file.
typedef struct WhipcordFileEntry {
  // Its name.
  struct WhipcordFilePath file;
  // In bytes.
  uint64_t size;
  // It changes when the content does.
  uint64_t hash;
} WhipcordFileEntry;

// Items that lie side by side in the library's memory.
typedef struct WhipcordArrayFileEntry {
  // The first item. Don't read it if there are none.
  const struct WhipcordFileEntry *items;
  // How many there are.
  size_t count;
} WhipcordArrayFileEntry;

// A position, a direction or a scale.
typedef struct WhipcordVec3 {
  // Along the x axis.
  float x;
  // Along the y axis.
  float y;
  // Along the z axis.
  float z;
} WhipcordVec3;

// A rotation, as a unit quaternion.
typedef struct WhipcordQuat {
  // The vector part's x.
  float x;
  // The vector part's y.
  float y;
  // The vector part's z.
  float z;
  // The scalar part.
  float w;
} WhipcordQuat;

// What client scripts ask of the input and the camera.
typedef struct WhipcordControls {
  // The player can't walk, jump or look around. Keys are still reported.
  bool is_disabled;
  // The mouse's cursor is free, even while aiming.
  bool shows_cursor;
  // The camera is at the player's eyes.
  bool is_first_person;
  // The mouse is captured, and the body turns with the camera.
  bool is_aiming;
  // How far behind the player the camera is, or -1 if the game may choose.
  float camera_distance;
  // How far above the player's feet the camera then looks.
  float camera_height;
} WhipcordControls;

// Something that has happened. The fields that its kind doesn't mention are empty or 0.
typedef struct WhipcordClientEvent {
  // What has happened.
  WhipcordEventKind kind;
  // A code, a count or a colour.
  uint32_t code;
  // An author's, an event's or a resource's name.
  struct WhipcordUtf8 name;
  // Plain text, or JSON.
  struct WhipcordUtf8 text;
  // In the world.
  struct WhipcordVec3 position;
  // An angle, or a number of bytes.
  double value;
  // A number of bytes.
  double total;
  // A duration.
  double seconds;
} WhipcordClientEvent;

// Items that lie side by side in the library's memory.
typedef struct WhipcordArrayClientEvent {
  // The first item. Don't read it if there are none.
  const struct WhipcordClientEvent *items;
  // How many there are.
  size_t count;
} WhipcordArrayClientEvent;

// A position and a rotation.
typedef struct WhipcordPlacement {
  // Relative to the client's origin.
  struct WhipcordVec3 position;
  // From the thing's own axes to the world's.
  struct WhipcordQuat rotation;
} WhipcordPlacement;

// A joint of the server's skeleton.
typedef struct WhipcordSkeletonJoint {
  // What animations call it.
  struct WhipcordUtf8 name;
  // An earlier joint's index, or -1.
  int32_t parent;
  // Where it is at rest, in the frame of a character that stands at 0 with a heading of 0.
  struct WhipcordPlacement rest;
} WhipcordSkeletonJoint;

// Items that lie side by side in the library's memory.
typedef struct WhipcordArraySkeletonJoint {
  // The first item. Don't read it if there are none.
  const struct WhipcordSkeletonJoint *items;
  // How many there are.
  size_t count;
} WhipcordArraySkeletonJoint;

// A capsule between two joints. Together, these are the built-in body.
typedef struct WhipcordLimb {
  // The index of the joint at one end.
  uint32_t start;
  // The index of the joint at the other.
  uint32_t end;
  // Half its thickness.
  float radius;
} WhipcordLimb;

// Items that lie side by side in the library's memory.
typedef struct WhipcordArrayLimb {
  // The first item. Don't read it if there are none.
  const struct WhipcordLimb *items;
  // How many there are.
  size_t count;
} WhipcordArrayLimb;

// Items that lie side by side in the library's memory.
typedef struct WhipcordArrayPlacement {
  // The first item. Don't read it if there are none.
  const struct WhipcordPlacement *items;
  // How many there are.
  size_t count;
} WhipcordArrayPlacement;

// A node of a model.
typedef struct WhipcordModelNode {
  // As its file spells it.
  struct WhipcordUtf8 name;
  // An earlier node's index, or -1.
  int32_t parent;
  // Its index among the file's nodes.
  uint32_t index_in_file;
} WhipcordModelNode;

// Items that lie side by side in the library's memory.
typedef struct WhipcordArrayModelNode {
  // The first item. Don't read it if there are none.
  const struct WhipcordModelNode *items;
  // How many there are.
  size_t count;
} WhipcordArrayModelNode;

// A transform with scale, as the four columns of its matrix.
typedef struct WhipcordMatrix {
  // What becomes of the x axis.
  struct WhipcordVec3 x_axis;
  // What becomes of the y axis.
  struct WhipcordVec3 y_axis;
  // What becomes of the z axis.
  struct WhipcordVec3 z_axis;
  // Relative to the client's origin.
  struct WhipcordVec3 position;
} WhipcordMatrix;

// Items that lie side by side in the library's memory.
typedef struct WhipcordArrayMatrix {
  // The first item. Don't read it if there are none.
  const struct WhipcordMatrix *items;
  // How many there are.
  size_t count;
} WhipcordArrayMatrix;

// A morph target of a model.
typedef struct WhipcordMorphTarget {
  // Several meshes may have a target of the same name.
  struct WhipcordUtf8 name;
  // The index of the posed node that has the mesh.
  uint32_t node;
  // Its index among that mesh's targets.
  uint32_t index;
} WhipcordMorphTarget;

// Items that lie side by side in the library's memory.
typedef struct WhipcordArrayMorphTarget {
  // The first item. Don't read it if there are none.
  const struct WhipcordMorphTarget *items;
  // How many there are.
  size_t count;
} WhipcordArrayMorphTarget;

// Items that lie side by side in the library's memory.
typedef struct WhipcordArrayF32 {
  // The first item. Don't read it if there are none.
  const float *items;
  // How many there are.
  size_t count;
} WhipcordArrayF32;

// Items that lie side by side in the library's memory.
typedef struct WhipcordArrayUtf8 {
  // The first item. Don't read it if there are none.
  const struct WhipcordUtf8 *items;
  // How many there are.
  size_t count;
} WhipcordArrayUtf8;

// A glTF model whose nodes are posed.
typedef struct WhipcordPosedModel {
  // A name for `whipcord_find_model`.
  struct WhipcordUtf8 name;
  // Where it is worn. It is empty for an entity's own model.
  struct WhipcordUtf8 slot;
  // The nodes that are posed, parents first.
  struct WhipcordArrayModelNode nodes;
  // Where each of those is in the world, for a model as the convention's engine imports it.
  struct WhipcordArrayMatrix matrices;
  // Its morph targets.
  struct WhipcordArrayMorphTarget morphs;
  // The weight of each of those, where 1 is full.
  struct WhipcordArrayF32 weights;
  // The names of the nodes whose meshes are not drawn.
  struct WhipcordArrayUtf8 hidden_nodes;
} WhipcordPosedModel;

// Items that lie side by side in the library's memory.
typedef struct WhipcordArrayPosedModel {
  // The first item. Don't read it if there are none.
  const struct WhipcordPosedModel *items;
  // How many there are.
  size_t count;
} WhipcordArrayPosedModel;

// What a model is painted with, in place of its own materials.
typedef struct WhipcordPaint {
  // As `0xRRGGBB`, or `WHIPCORD_NO_COLOR`. It tints the texture.
  uint32_t color;
  // The colour texture, if any.
  struct WhipcordFilePath texture;
  // The normal map, if any.
  struct WhipcordFilePath normal_map;
  // The specular map, if any.
  struct WhipcordFilePath specular_map;
  // How often the images repeat across.
  float tiling_u;
  // How often they repeat along.
  float tiling_v;
} WhipcordPaint;

// Items that lie side by side in the library's memory.
typedef struct WhipcordArrayVec3 {
  // The first item. Don't read it if there are none.
  const struct WhipcordVec3 *items;
  // How many there are.
  size_t count;
} WhipcordArrayVec3;

// A rope, a chain or a whip's lash.
typedef struct WhipcordRope {
  // Its own id, or its holder's.
  uint64_t id;
  // How to draw it.
  WhipcordRopeKind kind;
  // Its diameter.
  float thickness;
  // In the world, from its start to its tip.
  struct WhipcordArrayVec3 points;
} WhipcordRope;

// A value that scripts keep on an entity or on the world.
typedef struct WhipcordStateValue {
  // Its name.
  struct WhipcordUtf8 key;
  // Its value, as JSON.
  struct WhipcordUtf8 json;
} WhipcordStateValue;

// Items that lie side by side in the library's memory.
typedef struct WhipcordArrayStateValue {
  // The first item. Don't read it if there are none.
  const struct WhipcordStateValue *items;
  // How many there are.
  size_t count;
} WhipcordArrayStateValue;

// A player or an NPC.
typedef struct WhipcordCharacter {
  // It is not reused while the server runs.
  uint64_t id;
  // It need not be unique.
  struct WhipcordUtf8 nickname;
  // What to show above it. It is empty if scripts have hidden that.
  struct WhipcordUtf8 nameplate;
  // What it is saying now, or empty.
  struct WhipcordUtf8 speech;
  // On the floor between its feet.
  struct WhipcordVec3 position;
  // In degrees about the up axis, in the direction in which the convention's rotations turn.
  float heading;
  // From 0 to `max_health`.
  float health;
  // What healing fills it up to.
  float max_health;
  // Whether scripts move it.
  bool is_npc;
  // Whether it has died.
  bool is_dead;
  // Whether scripts have made it invisible. Only its own client still has it then.
  bool is_hidden;
  // In the world, in the order of the frame's `skeleton`.
  struct WhipcordArrayPlacement joints;
  // Its own model, unless it has the built-in body, and then what it wears.
  struct WhipcordArrayPosedModel models;
  // What scripts have painted its own model with.
  struct WhipcordPaint paint;
  // What it holds. Its `points` are empty if it holds nothing.
  struct WhipcordRope held;
  // Where it holds that. A whip's handle runs from here to the first point.
  struct WhipcordVec3 hand;
  // The name of what `playAnimation` is playing, or empty.
  struct WhipcordUtf8 animation;
  // The time within that, in seconds.
  float animation_time;
  // Whether that is one of the game's own clips, for the game to play.
  bool is_clip;
  // The animation's `gravity`, for the game: 1 if it is true, 0 if it is false, and -1 if it is not set.
  int32_t animation_gravity;
  // The animation's `tags`, for the game.
  struct WhipcordUtf8 animation_tags;
  // Its `state`.
  struct WhipcordArrayStateValue state;
} WhipcordCharacter;

// Items that lie side by side in the library's memory.
typedef struct WhipcordArrayCharacter {
  // The first item. Don't read it if there are none.
  const struct WhipcordCharacter *items;
  // How many there are.
  size_t count;
} WhipcordArrayCharacter;

// A prop.
typedef struct WhipcordProp {
  // It is not reused while the server runs.
  uint64_t id;
  // A name for `whipcord_find_model`, or else a built-in shape or one of the game's own models.
  struct WhipcordUtf8 model;
  // In the world, even if it is attached or falling.
  struct WhipcordPlacement placement;
  // Along its own axes.
  struct WhipcordVec3 scale;
  // Whether it stops a walker, in the shape of its model.
  bool is_solid;
  // Whether the game should show it alight, like a torch.
  bool is_lit;
  // What scripts have painted it with.
  struct WhipcordPaint paint;
  // Its model's nodes, if it has been animated. Otherwise this is empty.
  struct WhipcordArrayPosedModel models;
  // Its `state`.
  struct WhipcordArrayStateValue state;
} WhipcordProp;

// Items that lie side by side in the library's memory.
typedef struct WhipcordArrayProp {
  // The first item. Don't read it if there are none.
  const struct WhipcordProp *items;
  // How many there are.
  size_t count;
} WhipcordArrayProp;

// Items that lie side by side in the library's memory.
typedef struct WhipcordArrayRope {
  // The first item. Don't read it if there are none.
  const struct WhipcordRope *items;
  // How many there are.
  size_t count;
} WhipcordArrayRope;

// Items that lie side by side in the library's memory.
typedef struct WhipcordArrayU16 {
  // The first item. Don't read it if there are none.
  const uint16_t *items;
  // How many there are.
  size_t count;
} WhipcordArrayU16;

// A prop that is simulated as cloth. Draw this in place of the prop's own shape.
typedef struct WhipcordClothMesh {
  // Its prop's id.
  uint64_t id;
  // In the world.
  struct WhipcordArrayVec3 points;
  // The same points at rest, in the prop's own frame and without its scale.
  struct WhipcordArrayVec3 rest_points;
  // Three indices of points for each triangle. Draw both sides.
  struct WhipcordArrayU16 triangles;
  // Whether it has come to rest.
  bool is_asleep;
} WhipcordClothMesh;

// Items that lie side by side in the library's memory.
typedef struct WhipcordArrayClothMesh {
  // The first item. Don't read it if there are none.
  const struct WhipcordClothMesh *items;
  // How many there are.
  size_t count;
} WhipcordArrayClothMesh;

// A part of the HUD.
typedef struct WhipcordWidget {
  // It stays the same while the widget changes.
  uint64_t id;
  // What it shows.
  WhipcordWidgetKind kind;
  // Widgets with the same anchor are stacked, oldest first.
  WhipcordScreenAnchor anchor;
  // The id that its script gave it.
  struct WhipcordUtf8 name;
  // Its text, label or title.
  struct WhipcordUtf8 text;
  // A bar's value, or a countdown's seconds.
  double value;
  // The value at which a bar is full.
  double max;
  // A bar's, as `0xRRGGBB`, or `WHIPCORD_NO_COLOR`.
  uint32_t color;
  // How many cells each row has.
  uint32_t columns;
  // A table's headings.
  struct WhipcordArrayUtf8 headings;
  // A table's cells, or a menu's items.
  struct WhipcordArrayUtf8 cells;
} WhipcordWidget;

// Items that lie side by side in the library's memory.
typedef struct WhipcordArrayWidget {
  // The first item. Don't read it if there are none.
  const struct WhipcordWidget *items;
  // How many there are.
  size_t count;
} WhipcordArrayWidget;

// Something in reach that the player can use with a key. Report the key with `whipcord_key`.
typedef struct WhipcordPrompt {
  // It stays the same while the prompt changes.
  uint64_t id;
  // The key's name.
  struct WhipcordUtf8 key;
  // What the key does.
  struct WhipcordUtf8 text;
  // In the world.
  struct WhipcordVec3 position;
} WhipcordPrompt;

// Items that lie side by side in the library's memory.
typedef struct WhipcordArrayPrompt {
  // The first item. Don't read it if there are none.
  const struct WhipcordPrompt *items;
  // How many there are.
  size_t count;
} WhipcordArrayPrompt;

// A sound to play.
typedef struct WhipcordSound {
  // A loop's own id. For any other sound, the entity that makes it, or 0.
  uint64_t id;
  // What scripts call it.
  struct WhipcordUtf8 name;
  // It is empty for a built-in sound, such as `crack` or `step`, which the game supplies.
  struct WhipcordFilePath file;
  // In the world.
  struct WhipcordVec3 position;
  // Without one, it is heard equally in both ears.
  bool has_position;
  // 1 is as it was recorded.
  float volume;
  // Its speed, where 2 is an octave higher.
  float pitch;
  // How far it is heard.
  float range;
} WhipcordSound;

// Items that lie side by side in the library's memory.
typedef struct WhipcordArraySound {
  // The first item. Don't read it if there are none.
  const struct WhipcordSound *items;
  // How many there are.
  size_t count;
} WhipcordArraySound;

// A burst of particles to show.
typedef struct WhipcordEffect {
  // The entity that it comes from, or 0.
  uint64_t id;
  // What scripts call it.
  struct WhipcordUtf8 name;
  // In the world.
  struct WhipcordVec3 position;
  // Its size, where 1 is the usual one.
  float scale;
  // How its particles look and move, as JSON. It is empty for an animation's effect.
  struct WhipcordUtf8 style;
} WhipcordEffect;

// Items that lie side by side in the library's memory.
typedef struct WhipcordArrayEffect {
  // The first item. Don't read it if there are none.
  const struct WhipcordEffect *items;
  // How many there are.
  size_t count;
} WhipcordArrayEffect;

// A light, a marker, a stream of particles, a command, a web view, or a client script's controls.
typedef struct WhipcordItem {
  // It stays the same while the item changes.
  uint64_t id;
  // It changes when `json` does.
  uint64_t revision;
  // An object with one key, which is the kind, such as `light`. Its values are always in the native convention.
  struct WhipcordUtf8 json;
  // In the world.
  struct WhipcordVec3 position;
  // Whether it is anywhere.
  bool has_position;
} WhipcordItem;

// Items that lie side by side in the library's memory.
typedef struct WhipcordArrayItem {
  // The first item. Don't read it if there are none.
  const struct WhipcordItem *items;
  // How many there are.
  size_t count;
} WhipcordArrayItem;

// All that a game shows at one moment.
typedef struct WhipcordFrame {
  // How far the client has come.
  WhipcordConnectionState state;
  // Whether the server has not answered for about 2 s.
  bool is_server_silent;
  // Whether the world has a floor at a height of 0.
  bool has_floor;
  // The time that this frame shows, in seconds.
  double server_time;
  // The time of day from 0 up to 24, or -1 if no script has set it.
  double hour;
  // The id of the client's own player, who is among the characters.
  uint64_t own_id;
  // That player's velocity, in units a second.
  struct WhipcordVec3 own_velocity;
  // The wind's velocity.
  struct WhipcordVec3 wind;
  // Give this rotation to an imported glTF model, within its prop's placement and scale.
  struct WhipcordQuat model_rotation;
  // What client scripts ask of the input and the camera.
  struct WhipcordControls controls;
  // What has happened since the last frame, in order.
  struct WhipcordArrayClientEvent events;
  // The joints that every character has.
  struct WhipcordArraySkeletonJoint skeleton;
  // The capsules between those joints.
  struct WhipcordArrayLimb limbs;
  // The players in view by rising id, and then the NPCs.
  struct WhipcordArrayCharacter characters;
  // The props in view, by rising id.
  struct WhipcordArrayProp props;
  // The ropes in view that no hand holds, by rising id.
  struct WhipcordArrayRope ropes;
  // The props that are simulated as cloth, by rising id.
  struct WhipcordArrayClothMesh cloths;
  // The HUD, oldest first.
  struct WhipcordArrayWidget widgets;
  // The prompts to show.
  struct WhipcordArrayPrompt prompts;
  // The sounds to start now.
  struct WhipcordArraySound sounds;
  // The sounds that repeat for as long as they are listed.
  struct WhipcordArraySound loops;
  // The bursts to start now.
  struct WhipcordArrayEffect effects;
  // All else that scripts show.
  struct WhipcordArrayItem items;
  // `World.state`.
  struct WhipcordArrayStateValue world_state;
} WhipcordFrame;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Starts to join a server, and sets `*client` to a new handle. It doesn't wait: the frames' events tell how it goes.
//
// # Safety
// `options` is null or readable, each of its texts is null or ends with a zero byte, and `client` is null or writable.
WhipcordStatus whipcord_connect(const struct WhipcordOptions *options,
                                uint64_t *client);

// Leaves the server or stops joining it, and frees the client. It waits a moment for the goodbye to go out.
WhipcordStatus whipcord_close(uint64_t client);

// Says why this thread's last failed call failed. The text is valid until the next one fails, and is never null.
const char *whipcord_last_error(void);

// Sets `*files` to the files of every running resource. They can be opened once the event `FilesReady` has come.
//
// # Safety
// `files` is null or writable.
WhipcordStatus whipcord_list_files(uint64_t client,
                                   struct WhipcordArrayFileEntry *files);

// Sets `*file` to the glTF file that stands for a model's name.
//
// # Safety
// `model` is null or ends with a zero byte, and `file` is null or writable.
WhipcordStatus whipcord_find_model(uint64_t client,
                                   const char *model,
                                   struct WhipcordFilePath *file);

// Opens a file, and sets `*file` to a new handle. The path's letter case is ignored. Reading it holds up no frame.
//
// # Safety
// Each text is null or ends with a zero byte, and `file` is null or writable.
WhipcordStatus whipcord_open_file(uint64_t client,
                                  const char *resource,
                                  const char *path,
                                  uint64_t *file);

// Reads a file's next bytes into `buffer`, and sets `*count` to their number. That is less than `capacity` only at the end.
//
// # Safety
// `buffer` is null or has room for `capacity` bytes, and `count` is null or writable.
WhipcordStatus whipcord_read_file(uint64_t file,
                                  uint8_t *buffer,
                                  size_t capacity,
                                  size_t *count);

// Closes a file. A file stays open after its client has been closed.
WhipcordStatus whipcord_close_file(uint64_t file);

// Brings the world up to the present, and points `*frame` at it. Call it once a frame. It never waits for the network.
//
// # Safety
// `frame` is null or writable, and no thread still reads the last frame.
WhipcordStatus whipcord_update(uint64_t client,
                               const struct WhipcordFrame **frame);

// Makes every position relative to this point of the world, from now on. A float is exact to a millimetre only within 8 km of it.
WhipcordStatus whipcord_set_origin(uint64_t client,
                                   double x,
                                   double y,
                                   double z);

// Keeps the player walking at this velocity until the next call, facing the way that they go. Its vertical part is ignored.
WhipcordStatus whipcord_walk(uint64_t client,
                             struct WhipcordVec3 velocity);

// The same as `whipcord_walk`, facing this heading in degrees.
WhipcordStatus whipcord_walk_facing(uint64_t client, struct WhipcordVec3 velocity, float heading);

// Makes the player jump, if they stand on something.
WhipcordStatus whipcord_jump(uint64_t client);

// Moves the player, for a game with a character controller of its own. Whipcord's is then off until the next walk or jump.
WhipcordStatus whipcord_set_movement(uint64_t client,
                                     struct WhipcordVec3 position,
                                     float heading,
                                     struct WhipcordVec3 velocity);

// Reports that a key such as `e`, `space` or `mouse1` has gone down or up. Prompts and client scripts need every key.
//
// # Safety
// `key` is null or ends with a zero byte.
WhipcordStatus whipcord_key(uint64_t client,
                            const char *key,
                            bool is_down);

// Chooses an item of the menu with this id, counted from 0.
WhipcordStatus whipcord_choose(uint64_t client, uint64_t menu, uint32_t index);

// Tells client scripts where the camera is. The field of view is vertical and in degrees, and `aspect` is width over height.
WhipcordStatus whipcord_set_camera(uint64_t client,
                                   struct WhipcordVec3 position,
                                   struct WhipcordVec3 forward,
                                   struct WhipcordVec3 up,
                                   float field_of_view,
                                   float aspect);

// Sends a line of chat. One that starts with `/` is a command.
//
// # Safety
// `line` is null or ends with a zero byte.
WhipcordStatus whipcord_say(uint64_t client, const char *line);

// Sends an event to the scripts' `Events.fromClient` handlers, with a payload in JSON.
//
// # Safety
// Each text is null or ends with a zero byte.
WhipcordStatus whipcord_emit(uint64_t client, const char *name, const char *json);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* WHIPCORD_H */
