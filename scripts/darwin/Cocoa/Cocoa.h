// The few declarations of Apple's SDK that Patchbay's Objective-C uses, so that
// clang can check that code on a system without the SDK.

typedef unsigned int AEEventClass, AEEventID;
enum { kCoreEventClass, kAEReopenApplication };

typedef struct dispatch_queue_s *dispatch_queue_t;
dispatch_queue_t dispatch_get_main_queue(void);
void dispatch_async(dispatch_queue_t queue, void (^block)(void));

__attribute__((objc_root_class))
@interface NSObject
+ (Class)class;
@end

@interface NSAppleEventDescriptor : NSObject
@end

@interface NSAppleEventManager : NSObject
+ (NSAppleEventManager *)sharedAppleEventManager;
- (void)setEventHandler:(id)handler andSelector:(SEL)selector forEventClass:(AEEventClass)eventClass andEventID:(AEEventID)eventID;
@end
