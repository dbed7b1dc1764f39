// A plugin that loads and cannot start, as CUDA's does on too old a driver.
#include <string.h>

#include "pjrt_c_api.h"

static PJRT_Error* initialize(PJRT_Plugin_Initialize_Args* args) { return NULL; }
static PJRT_Error* attributes(PJRT_Plugin_Attributes_Args* args) { return NULL; }
static PJRT_Error* create(PJRT_Client_Create_Args* args) { return (PJRT_Error*)"the driver is\ntoo old"; }
static PJRT_Error* code(PJRT_Error_GetCode_Args* args) { return NULL; }
static void destroy(PJRT_Error_Destroy_Args* args) {}

static void message(PJRT_Error_Message_Args* args) {
  args->message = (const char*)args->error;
  args->message_size = strlen(args->message);
}

const PJRT_Api* GetPjrtApi(void) {
  static const PJRT_Api api = {
      .PJRT_Plugin_Initialize = initialize,
      .PJRT_Plugin_Attributes = attributes,
      .PJRT_Client_Create = create,
      .PJRT_Error_GetCode = code,
      .PJRT_Error_Message = message,
      .PJRT_Error_Destroy = destroy,
  };
  return &api;
}
